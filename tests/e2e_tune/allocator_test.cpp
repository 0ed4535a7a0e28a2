// --allocator, and the other choices of how a program is linked.
#include "harness/project.hpp"
#include "pgo_build/support/elf.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// Prints the file that its malloc is in.
constexpr const char* tells_its_malloc = R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  Dl_info where;
  dladdr(dlsym(RTLD_DEFAULT, "malloc"), &where);
  return puts(where.dli_fname) < 0;
})";

constexpr const char* own_malloc = R"(#include <stddef.h>
void* __libc_malloc(size_t);
void* malloc(size_t size) { return __libc_malloc(size); })";

TEST(Allocator, GoesToProgramsWithoutTheirOwnAndMovesWithThem) {
  const Project project;
  project.write("tell.c", tells_its_malloc);
  project.write("own.c", own_malloc);
  project.write("part.c", "int part(void) { return 1; }");
  project.cmake(R"(add_executable(app tell.c)
    add_executable(inside tell.c own.c)
    add_library(heap SHARED own.c)
    add_executable(beside tell.c)
    target_link_libraries(beside -Wl,--no-as-needed heap)
    add_library(part SHARED part.c))");
  project.pipeline(R"({"targets": ["app", "inside", "beside", "part"], "pgo": "none"})");
  const Ran ran = project.succeed({"--allocator=mimalloc"});
  EXPECT_THAT(ran.warnings(), HasSubstr("inside has its own allocator, in inside"));
  EXPECT_THAT(ran.warnings(), HasSubstr("beside has its own allocator, in libheap.so"));
  EXPECT_THAT(project.succeed({"--allocator=mimalloc"}).ran(), testing::IsEmpty());

  const fs::path moved = project.scratch / "moved";
  fs::copy(project.out / "final", moved, fs::copy_options::recursive);
  EXPECT_EQ(real_path(trim(output_of({.args = {moved / "bin/app"}}))),
            moved / "lib/libmimalloc.so.2");
  for (const char* file : {"bin/inside", "bin/beside", "lib/libpart.so"})
    EXPECT_THAT(read_elf(moved / file).needed, Not(Contains(HasSubstr("mimalloc")))) << file;

  project.succeed({"--allocator=jemalloc"});
  const fs::path app = project.out / "final/bin/app";
  EXPECT_EQ(trim(output_of({.args = {app}})), app.string());
  EXPECT_THAT(read_elf(app).needed, Not(Contains(HasSubstr("alloc"))));
  EXPECT_FALSE(fs::exists(project.out / "final/lib/libmimalloc.so.2"));
}

TEST(Allocator, AHugePageHeapANonPieLinkAndAStaticCxxLibraryComeTogether) {
  const Project project;
  project.write("main.cpp",
                "int main(int n, char**) { int* volatile p = new int[n]; delete[] p; }");
  project.cmake("add_executable(app main.cpp)", "CXX");
  project.pipeline(R"({"allocator": "huge-pages", "non_pie": true, "static_cxx": true})");
  project.succeed();
  const fs::path app = project.out / "final/bin/app";
  Strings functions;
  for_each_function_symbol(app, [&](std::string_view name) { functions.emplace_back(name); });
  EXPECT_THAT(functions, Contains("put_heap_on_huge_pages"));
  EXPECT_THAT(read_elf(app).needed, Not(Contains(HasSubstr("stdc++"))));
  EXPECT_THAT(output_of({.args = {"readelf", "-h", app}}), HasSubstr("EXEC ("));
}

TEST(Allocator, KeepsBadAllocAndIsRefusedWhereItWouldBreakAContract) {
  const Project project;
  project.write("main.cpp", R"(#include <cstdio>
    #include <new>
    #include <sys/mman.h>
    int main(int count, char**) {
    #ifdef LOCKS
      mlockall(MCL_CURRENT);
    #endif
      try { char* volatile block = new char[count > 2 ? 1UL << 56 : 1]; delete[] block; }
      catch (const std::bad_alloc&) { std::puts("too large"); }
    })");
  project.cmake("add_executable(app main.cpp)\ntarget_link_options(app PRIVATE ${HIDE})", "CXX");
  project.succeed({"--allocator=mimalloc"});
  EXPECT_EQ(output_of({.args = {project.out / "final/bin/app", "very", "large"}}), "too large\n");
  EXPECT_THAT(project.run({"--allocator=jemalloc", "-DHIDE=LINKER:--exclude-libs,ALL"}).err,
              testing::HasSubstr("does not export malloc"));
  EXPECT_THAT(project.run({"--allocator=huge-pages", "-DCMAKE_CXX_FLAGS=-DLOCKS"}).err,
              testing::HasSubstr("calls mlockall"));
}

TEST(Allocator, AMissingOneIsNamedWithItsPackage) {
  const Project project;
  // This compiler's own folders have no jemalloc.
  const fs::path compiler = project.scratch.write("bare/gcc", R"(#!/bin/sh
case $1 in -print-file-name=libjemalloc*) echo "${1#*=}" ;; *) exec gcc "$@" ;; esac)");
  fs::permissions(compiler, fs::perms::owner_all);
  const Ran ran = project.run({"--allocator=jemalloc", "--pgo=none", "--compiler", compiler});
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, HasSubstr("libjemalloc-dev"));
  EXPECT_FALSE(fs::exists(project.out / "optimized"));
}

} // namespace
} // namespace pgo_build::test
