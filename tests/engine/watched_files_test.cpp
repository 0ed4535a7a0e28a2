// The one rule by which a step's input is told from a file that it writes.
#include "harness/scratch.hpp"
#include "pgo_build/engine/watched_files.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

class WatchedFiles : public testing::Test {
protected:
  /// Runs a step that writes `contents` meanwhile, or nothing. True if the next run sees a change.
  bool is_stale_after(const std::optional<std::string>& contents, bool is_surely_read = true) {
    if (contents)
      write_file(file_, *contents);
    Seen now;
    watch_file({file_, contents.has_value(), is_surely_read}, seen_, now, hashes_);
    seen_ = now;
    return now.contains(file_) && now.at(file_) != look_at_file(file_, hashes_);
  }

private:
  Scratch scratch_;
  fs::path file_ = scratch_.write("file", "");
  FileHashes hashes_{scratch_ / "hashes"};
  Seen seen_;
};

TEST_F(WatchedFiles, AnEditDuringAStepRunsItOnceMore) {
  EXPECT_FALSE(is_stale_after({}));
  EXPECT_TRUE(is_stale_after("edited"));
  EXPECT_FALSE(is_stale_after({}));
}

TEST_F(WatchedFiles, WhatAStepWritesAlikeTwiceSettles) {
  EXPECT_TRUE(is_stale_after("made"));
  EXPECT_FALSE(is_stale_after("made"));
}

TEST_F(WatchedFiles, WhatDiffersEachTimeSettlesOnlyIfItMayNotBeRead) {
  EXPECT_TRUE(is_stale_after("1"));
  EXPECT_TRUE(is_stale_after("2"));
  EXPECT_FALSE(is_stale_after("3", false));
}

} // namespace
} // namespace pgo_build::test
