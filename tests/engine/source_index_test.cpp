#include "harness/scratch.hpp"
#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/engine/source_index.hpp"

#include <gtest/gtest.h>
#include <thread>

namespace pgo_build::test {
namespace {

class Index : public testing::Test {
protected:
  Index() {
    scratch.write("source/sub/a.c", "1");
    scan();
  }

  /// Lets the clock that dates files move on.
  static void tick() {
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    while (file_clock_now() <= now.count())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  /// One run. Returns what it finds changed, without the source folder's path.
  std::string scan(const std::function<void()>& during = [] {}) {
    tick();
    SourceIndex index(scratch / "index", [](const fs::path&) { return false; });
    const SourceVersion version = index.version(source, {source / "ignored"});
    during();
    index.end_run();
    tick();
    const bool same = std::exchange(last_id, version.id) == version.id;
    return same ? "" : replace_all(version.change, source.string(), "");
  }

  Scratch scratch;
  fs::path source = scratch / "source";
  std::string last_id;
};

TEST_F(Index, GoesByNamesModesAndContentsButNotByDates) {
  const fs::path file = source / "sub/a.c";
  write_file(file, "1");
  EXPECT_EQ(scan(), "");
  const auto date = fs::last_write_time(file);
  write_file(file, "2");
  fs::last_write_time(file, date);
  EXPECT_EQ(scan(), "/sub/a.c changed");
  fs::permissions(file, fs::perms::owner_all);
  EXPECT_EQ(scan(), "/sub/a.c changed");
  fs::rename(file, source / "sub/b.c");
  EXPECT_EQ(scan(), "the list of files in /sub changed");
  write_file(scratch / "index", read_file(scratch / "index") + std::string(24, 'x'));
  EXPECT_EQ(scan(), "nothing is known of the source folder");
}

TEST_F(Index, LeavesOutWhatNoConfigureReads) {
  for (const char* name : {"ignored", ".git/HEAD", "build/CMakeCache.txt", "out/.pgo-build/version",
                           "sub/__pycache__/a.pyc", "run.log", "sub/a.c~"})
    write_file(source / name, "");
  EXPECT_EQ(scan(), "");
  fs::create_directory_symlink("..", source / "sub/up");
  EXPECT_EQ(scan(), "the list of files in /sub changed");
}

TEST_F(Index, SettlesWhenEachRunWritesAFileButStillSeesTheUsersEdit) {
  int count = 0;
  const auto write = [&] { write_file(source / "sub/a.c", std::to_string(++count + 1)); };
  scan(write);
  EXPECT_EQ(scan(write), "/sub/a.c changed");
  EXPECT_EQ(scan(write), "");
  EXPECT_EQ(scan(), "");
  write();
  EXPECT_EQ(scan(), "/sub/a.c changed");

  const auto add = [&] { write_file(source / std::to_string(++count), ""); };
  for (int run = 0; run < 3; ++run)
    scan(add);
  EXPECT_EQ(scan(add), "");
}

TEST_F(Index, SeesAnEditThatWasUndoneDuringTheRun) {
  scan([&] {
    write_file(source / "sub/a.c", "2");
    write_file(source / "sub/a.c", "1");
  });
  EXPECT_EQ(scan(), "/sub/a.c changed");
  EXPECT_EQ(scan(), "");
}

} // namespace
} // namespace pgo_build::test
