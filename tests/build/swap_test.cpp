// A build tree gets its own files back after a swap, however that ends.
#include "harness/scratch.hpp"
#include "pgo_build/build/swap.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

TEST(SwappedFiles, AreReachedThroughLinksAndGoBackUntouched) {
  const Scratch scratch;
  const OutFolder out(scratch.path());
  out.claim({"tree", "killed"});
  const fs::path real = scratch.write("tree/lib/libz.so.1", "original");
  const fs::path link = scratch / "tree/lib/libz.so";
  fs::create_symlink("libz.so.1", link);
  const auto written = fs::last_write_time(real);
  {
    const SwappedFiles swapped(scratch / "tree", {{link, scratch.write("other", "stand-in")}}, out);
    EXPECT_EQ(read_file(real), "stand-in");
    // What a kill would leave.
    fs::copy(scratch / "tree", scratch / "killed",
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
  EXPECT_EQ(read_file(link), "original");
  EXPECT_TRUE(fs::last_write_time(real) == written);
  restore_swapped_files(scratch / "killed", out);
  EXPECT_EQ(read_file(scratch / "killed/lib/libz.so"), "original");
  EXPECT_EQ(files_under(scratch / "killed").size(), 2U);
}

TEST(SwappedFiles, KeepTheOriginalOfAFileWithTwoNames) {
  const Scratch scratch;
  const OutFolder out(scratch.path());
  out.claim({"tree", "killed"});
  const fs::path real = scratch.write("tree/llvm", "original");
  Swaps swaps;
  for (const char* name : {"tree/clang", "tree/lld"}) {
    fs::create_symlink("llvm", scratch / name);
    swaps[scratch / name] = scratch.write("other", "stand-in");
  }
  {
    const SwappedFiles swapped(scratch / "tree", swaps, out);
    EXPECT_EQ(read_file(real), "stand-in");
  }
  EXPECT_EQ(read_file(real), "original");
}

TEST(SwappedFiles, GoBackIfAStandInIsMissing) {
  const Scratch scratch;
  const OutFolder out(scratch.path());
  out.claim({"tree", "killed"});
  const fs::path app = scratch.write("tree/app", "original");
  EXPECT_ANY_THROW(SwappedFiles(scratch / "tree", {{app, scratch / "absent"}}, out));
  EXPECT_EQ(read_file(app), "original");
}

} // namespace
} // namespace pgo_build::test
