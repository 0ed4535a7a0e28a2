// This build of pgo-build, installed by CMake and unpacked from its .deb.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const fs::path build_folder = PGO_BUILD_BINARY_DIR;

void expect_whole_and_working(const fs::path& prefix) {
  EXPECT_TRUE(fs::exists(prefix / "share/man/man1/pgo-build.1"));
  EXPECT_TRUE(fs::exists(prefix / "share/bash-completion/completions/pgo-build"));
  EXPECT_FALSE(fs::exists(prefix / "include"));
  // The tests need the checkout, so it stays; but the programs do not know where it is.
  for (const fs::path& program : files_under(prefix / "bin"))
    for (const fs::path& folder :
         {checkout_path("caches"), checkout_path("pipelines"), build_folder / "bin"})
      EXPECT_FALSE(contains(read_file(program), folder.string())) << program << " names " << folder;

  const Project project;
  Command command = project.command();
  command.args[0] = prefix / "bin/pgo-build";
  const Ran ran = run_program(command, project.out);
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(project.count_of("work"), 1000U);
  EXPECT_EQ(output_of({.args = {project.out / "final/bin/app", "2"}}), "11\n");
  EXPECT_EQ(real_path(project.out / ".pgo-build/bin/pgo-build-cc"),
            real_path(prefix / "bin/pgo-build-cc"));
}

TEST(Installed, ByCmakeWorksOnceMoved) {
  const Scratch scratch;
  output_of({.args = {"cmake", "--install", build_folder, "--strip", "--prefix", scratch / "a"}});
  fs::rename(scratch / "a", scratch / "b");
  EXPECT_TRUE(fs::exists(scratch / "b/share/zsh/site-functions/_pgo-build"));
  expect_whole_and_working(scratch / "b");
}

TEST(Installed, FromTheDebWorksAndNamesItsDependencies) {
  const Scratch scratch;
  output_of({.args = {"cpack", "--config", build_folder / "CPackConfig.cmake", "-B", scratch.path(),
                      "-D", "CPACK_DEBIAN_FILE_NAME=it.deb"}});
  const auto field = [&](const std::string& name) {
    return output_of({.args = {"dpkg-deb", "--field", scratch / "it.deb", name}});
  };
  for (const char* package : {"cmake", "ninja-build", "libelf1", "libxxhash0"})
    EXPECT_THAT(field("Depends"), HasSubstr(package));
  EXPECT_THAT(field("Depends"), Not(HasSubstr("-dev")));
  EXPECT_THAT(field("Recommends"), HasSubstr("libclang-rt-19-dev"));
  output_of({.args = {"dpkg-deb", "--extract", scratch / "it.deb", scratch / "root"}});
  EXPECT_TRUE(fs::exists(scratch / "root/usr/share/zsh/vendor-completions/_pgo-build"));
  expect_whole_and_working(scratch / "root/usr");
}

} // namespace
} // namespace pgo_build::test
