// Which commands pgo-build-cc makes of the one that it is given.
#include "harness/scratch.hpp"
#include "pgo_build/wrapper/jobs.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;

class Jobs : public testing::Test {
protected:
  /// The commands for `pgo-build-cc LINE`.
  [[nodiscard]] Strings commands(const std::string& line) const {
    const fs::path folder = tree_ / wrapper_folder_name;
    write_file(folder / "settings",
               "pgo-build settings 1\n"
               "compile=-fcount -g\nlink=-fcount -fuse-ld=lld\nlto_link=@jobs\n"
               "compile_without:bare=-fcount\nlink_without:bare=-fcount\n"
               "link_of:app=-no-pie\nlink_last:app=-lm\nend\n");
    Strings words{folder / "pgo-build-cc"};
    append(words, split(line, ' '));
    Strings lines;
    for (const Job& job : jobs_for(read_call(words), Journal(tree_.path())))
      lines.push_back(join(job.entry.args, " "));
    return lines;
  }

  Scratch tree_;
};

TEST_F(Jobs, ACompileGetsItsFlagsLastAndLosesTheStamp) {
  EXPECT_THAT(commands("--for=app cc -DPGO_BUILD_FLAGS=1 -O1 -o a.o -c a.inc"),
              ElementsAre("cc -O1 -o a.o -c a.inc -fcount -g"));
  EXPECT_THAT(commands("--for=bare --via=ccache cc -o a.o -c a.c"),
              ElementsAre("cc -o a.o -c a.c -g"));
  EXPECT_THAT(commands("cc -o a.o -c a.c"), ElementsAre("cc -o a.o -c a.c"));
}

TEST_F(Jobs, ALinkGetsItsFlagsBeforeItsObjectsAndOurLinkerLast) {
  EXPECT_THAT(commands("--for=app --stamp=1 cc -O2 a.o -o app libb.a -fuse-ld=gold"),
              ElementsAre("cc -O2 -fcount -fuse-ld=lld -no-pie a.o -o app libb.a -fuse-ld=gold "
                          "-fuse-ld=lld -lm"));
  EXPECT_THAT(commands("--for=bare cc -flto -shared -o b.so a.o"),
              ElementsAre("cc -flto -shared -fuse-ld=lld @jobs -o b.so a.o"));
  EXPECT_THAT(commands("--for=bare cc -flto -fno-lto a.o -o b"),
              ElementsAre("cc -flto -fno-lto -fuse-ld=lld a.o -o b"));
}

TEST_F(Jobs, AnInnerBuildGetsAnObjectForEachSource) {
  EXPECT_THAT(commands("--external --plain cc -I inc -oapp a.c x/a.c b.o -lm -Wl,-s"),
              ElementsAre("cc -I inc -o app-a.o -c a.c -fcount -g",
                          "cc -I inc -o app-a-1.o -c x/a.c -fcount -g",
                          "cc -I inc -oapp app-a.o app-a-1.o b.o -lm -Wl,-s -fcount -fuse-ld=lld"));
  EXPECT_THAT(commands("--external cc -c a.c sub/b.cpp"),
              ElementsAre("cc -o a.o -c a.c -fcount -g", "cc -o b.o -c sub/b.cpp -fcount -g"));
}

TEST_F(Jobs, AnInnerBuildsQuestionsAndProbesGetNoCompileFlags) {
  for (const std::string command : {"cc --version", "cc -E a.c", "cc -c conftest.c", "cc -c a.s"})
    EXPECT_THAT(commands("--external " + command), ElementsAre(command));
  EXPECT_THAT(commands("--external cc conftest.c -o conftest"),
              ElementsAre("cc conftest.c -o conftest -fcount -fuse-ld=lld"));
}

} // namespace
} // namespace pgo_build::test
