// caches/huge_page_heap.c, in a program that reports on its own heap.
#include "harness/scratch.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

constexpr const char* program = R"(
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  unsigned long block = 0, start = 0, end = 0, a, b;
  for (int i = 0; i < 8; ++i)
    block = (unsigned long)memset(malloc(1 << 20), 1, 1 << 20);
  FILE* maps = fopen("/proc/self/smaps", "r");
  for (char line[4096]; fgets(line, sizeof line, maps);) {
    if (sscanf(line, "%lx-%lx", &a, &b) == 2)
      start = a, end = b;
    if (start <= block && block < end && strstr(line, "VmFlags:"))
      printf(strstr(line, " hg") ? "huge" : "usual");
  }
})";

TEST(HugePageHeap, IsAskedForUnlessTheUserTunesGlibcOrLimitsMemory) {
  const Scratch scratch;
  output_of({.args = {llvm_tool(19, "clang"), scratch.write("main.c", program),
                      checkout_path("caches/huge_page_heap.c"), "-o", scratch / "app"}});
  const auto heap_after = [&](const std::string& line) {
    return output_of({.args = {"sh", "-c", line + " && exec ./app"}, .cwd = scratch.path()});
  };
  EXPECT_EQ(heap_after("unset GLIBC_TUNABLES"),
            fs::exists("/sys/kernel/mm/transparent_hugepage") ? "huge" : "usual");
  EXPECT_EQ(heap_after("export GLIBC_TUNABLES=glibc.malloc.hugetlb=0"), "usual");
  EXPECT_EQ(heap_after("unset GLIBC_TUNABLES && ulimit -v 100000"), "usual");
}

} // namespace
} // namespace pgo_build::test
