// What OutFolder deletes, and what it must leave.
#include "harness/scratch.hpp"
#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/error.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

TEST(OutFolder, DeletesOnlyWhatItClaimedAndThenDropsTheClaim) {
  const Scratch scratch;
  const OutFolder out(scratch.path());
  const fs::path notes = scratch.write("notes/a", "mine");
  EXPECT_THROW(out.discard(notes), std::logic_error);
  EXPECT_THROW(out.make_empty(notes.parent_path()), Error);

  out.make_empty(scratch / "tree");
  scratch.write("tree/a.o", "");
  fs::create_directory_symlink(notes.parent_path(), scratch / "tree/link");
  out.discard(scratch / "tree");
  EXPECT_FALSE(fs::exists(scratch / "tree"));
  EXPECT_EQ(read_file(notes), "mine");
  scratch.write("tree/kernel.c", "mine");
  EXPECT_THROW(out.claim({"tree"}), Error);
}

TEST(OutFolder, ForgetsAClaimWhoseFolderTheUserReplaced) {
  const Scratch scratch;
  {
    const OutFolder out(scratch.path());
    out.claim({"never-made"});
    out.make_empty(scratch / "tree");
  }
  fs::remove_all(scratch / "tree");
  scratch.write("tree/kernel.c", "mine");
  scratch.write("never-made", "mine");
  const OutFolder out(scratch.path());
  out.start_over({"tree"}, "");
  EXPECT_THROW(out.claim_trees({"tree"}), Error);
  EXPECT_THROW(out.claim({"never-made"}), Error);
  EXPECT_EQ(read_file(scratch / "tree/kernel.c"), "mine");
}

TEST(OutFolder, EmptiesALinkToAnotherDiskAndKeepsTheLink) {
  const Scratch scratch;
  fs::create_directories(scratch / "big");
  const OutFolder out(scratch / "out");
  const fs::path tree = scratch / "out/tree";
  fs::create_directory_symlink(scratch / "big", tree);
  out.make_empty(tree);
  write_file(tree / tree_marker_name, "configured");
  write_file(tree / "deep/a.o", "");
  EXPECT_FALSE(OutFolder::is_discarded(tree));
  out.discard(tree);
  EXPECT_TRUE(fs::is_symlink(tree));
  EXPECT_TRUE(fs::is_empty(scratch / "big"));
  EXPECT_TRUE(OutFolder::is_discarded(tree));
}

TEST(OutFolder, StartsOverWithoutTheRunsInputsOrOtherPeoplesBuilds) {
  const Scratch scratch;
  for (const char* name : {"stage", "compiler", "unrelated"})
    scratch.write(fs::path(name) / "CMakeCache.txt", "");
  const fs::path compiler = scratch.write("compiler/bin/cc", "");
  const fs::path profile = scratch.write(".pgo-build/results/profile", "");
  const fs::path other = scratch.write(".pgo-build/results/other", "");
  OutFolder(scratch.path(), {compiler, profile}).start_over({"stage", "compiler"}, "");
  EXPECT_FALSE(fs::exists(scratch / "stage"));
  EXPECT_FALSE(fs::exists(other));
  for (const fs::path& kept :
       {profile, scratch / "compiler/CMakeCache.txt", scratch / "unrelated/CMakeCache.txt"})
    EXPECT_TRUE(fs::exists(kept)) << kept;
}

} // namespace
} // namespace pgo_build::test
