// Files and the kernel's cache of them.
#include "harness/scratch.hpp"

#include <fcntl.h>
#include <fstream>
#include <gtest/gtest.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace pgo_build::test {
namespace {

bool is_cached(const fs::path& file) {
  void* page = ::mmap(nullptr, 1, PROT_READ, MAP_SHARED, Descriptor(file, O_RDONLY).get(), 0);
  unsigned char state = 0;
  EXPECT_EQ(::mincore(page, 1, &state), 0);
  ::munmap(page, 1);
  return (state & 1U) != 0;
}

TEST(Files, ADroppedFileLeavesMemory) {
  // /tmp may be a tmpfs, whose files have nowhere else to be. /var/tmp is on a disk.
  const fs::path file = "/var/tmp/pgo-build-dropped-" + std::to_string(::getpid());
  const std::string contents(1 << 16, 'x');
  std::ofstream(file) << contents;
  EXPECT_TRUE(is_cached(file));
  drop_cached_pages(file);
  // A container's overlayfs may be "volatile" and ignore fdatasync. The first call then only
  // starts the writing, and a later one drops the pages.
  struct statfs system{};
  EXPECT_EQ(::statfs(file.c_str(), &system), 0);
  for (int i = 0; system.f_type == OVERLAYFS_SUPER_MAGIC && is_cached(file) && i < 1200; ++i) {
    ::usleep(100'000);
    drop_cached_pages(file);
  }
  EXPECT_FALSE(is_cached(file));
  EXPECT_EQ(read_file(file), contents);
  fs::remove(file);
}

TEST(Files, AFileWithTwoNamesIsCountedOnce) {
  const Scratch scratch;
  const fs::path program = scratch.write("llvm", "12345");
  fs::create_symlink("llvm", scratch / "clang");
  std::set<fs::path> counted;
  EXPECT_EQ(count_size_once(scratch / "clang", counted), 5U);
  EXPECT_EQ(count_size_once(program, counted), 0U);
  EXPECT_EQ(count_size_once(scratch.write("other", "12345"), counted), 5U);
}

} // namespace
} // namespace pgo_build::test
