// caches/huge_page_heap.c and huge_page_code.c, in programs that report on their own memory.
#include "harness/scratch.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

constexpr const char* report = R"(
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static void report(const void* place) {
  unsigned long start = 0, end = 0, a, b, at = (unsigned long)place;
  FILE* maps = fopen("/proc/self/smaps", "r");
  for (char line[4096]; fgets(line, sizeof line, maps);) {
    if (sscanf(line, "%lx-%lx", &a, &b) == 2)
      start = a, end = b;
    if (start <= at && at < end && strstr(line, "VmFlags:"))
      printf(strstr(line, " hg") ? "huge" : "usual");
  }
})";

std::string huge_where_possible() {
  return fs::exists("/sys/kernel/mm/transparent_hugepage") ? "huge" : "usual";
}

TEST(HugePageHeap, IsAskedForUnlessTheUserTunesGlibcOrLimitsMemory) {
  const Scratch scratch;
  const std::string program = std::string(report) + R"(
    int main(void) {
      void* block = 0;
      for (int i = 0; i < 8; ++i)
        block = memset(malloc(1 << 20), 1, 1 << 20);
      report(block);
    })";
  output_of({.args = {llvm_tool(19, "clang"), scratch.write("main.c", program),
                      checkout_path("caches/huge_page_heap.c"), "-o", scratch / "app"}});
  const auto heap_after = [&](const std::string& line) {
    return output_of({.args = {"sh", "-c", line + " && exec ./app"}, .cwd = scratch.path()});
  };
  EXPECT_EQ(heap_after("unset GLIBC_TUNABLES"), huge_where_possible());
  EXPECT_EQ(heap_after("export GLIBC_TUNABLES=glibc.malloc.hugetlb=0"), "usual");
  EXPECT_EQ(heap_after("unset GLIBC_TUNABLES && ulimit -v 100000"), "usual");
}

TEST(HugePageCode, IsAskedForInAPieAndAtAFixedAddressAndAfterBolt) {
  const Scratch scratch;
  const fs::path source = scratch.write("main.c", std::string(report) + R"(
    __asm__(".pushsection .blob,\"ax\"\n.fill 8000000,1,0\n.popsection");
    __asm__(".pushsection .rodata\n.hidden table\ntable: .fill 8000000,1,0\n.popsection");
    extern const char table[];
    int main(void) { report(table + 4000000); })");
  for (const char* kind : {"-pie", "-no-pie"}) {
    output_of({.args = {llvm_tool(22, "clang"), source, checkout_path("caches/huge_page_code.c"),
                        kind, "-fuse-ld=lld", "-Wl,--emit-relocs,-z,max-page-size=2097152", "-o",
                        scratch / "app"}});
    output_of({.args = {llvm_tool(22, "llvm-bolt"), "app", "-o", "bolted"}, .cwd = scratch.path()});
    for (const char* program : {"app", "bolted"})
      EXPECT_EQ(output_of({.args = {scratch / program}}), huge_where_possible()) << kind << program;
  }
}

} // namespace
} // namespace pgo_build::test
