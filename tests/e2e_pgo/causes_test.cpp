// Set-ups that cannot work end in an error that names the cause.
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

TEST(Causes, ASandboxThatKeepsTheCountsIn) {
  const Project project;
  // As under Landlock or seccomp, the file is there and cannot be written to its end.
  project.edit("main.c", "#include <stdio.h>",
               "#include <signal.h>\n#include <stdio.h>\n#include <sys/resource.h>");
  project.edit(
      "main.c", "return 0;",
      "signal(SIGXFSZ, SIG_IGN); return setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, 64});");
  EXPECT_TRUE(ends_with(project.run(), 1, {"damaged raw profile", "sandbox"}));
}

TEST(Causes, AnIfuncThatGccsCountersBreak) {
  const Project project;
  project.write("mix.c", R"(static int twice(int value) { return 2 * value; }
    static int (*pick(void))(int) { __builtin_cpu_init(); return twice; }
    __attribute__((visibility("hidden"))) int chosen(int) __attribute__((ifunc("pick")));
    int mix(int value) { return chosen(value); })");
  project.write("main.c", "int mix(int); int main(void) { return mix(0); }");
  project.cmake("add_library(mix SHARED mix.c)\nadd_executable(app main.c)\n"
                "target_link_libraries(app mix)");
  EXPECT_TRUE(ends_with(project.run({"--compiler", "gcc"}), 1,
                        {"only with pgo-build's counters", "ifunc's resolver"}));
}

TEST(Causes, TwoVersionsOfASymbolThatLldNamesAlike) {
  const Project project;
  project.write("sum.c", R"(int old_sum(int value) { return value + 1; }
    int new_sum(int value) { return value * 3; }
    __asm__(".symver old_sum, sum@V1");
    __asm__(".symver new_sum, sum@@V2");)");
  project.write("sum.map", "V1 { global: sum; local: *; }; V2 { global: sum; } V1;");
  project.write("main.c", "int sum(int); int main(void) { return sum(0); }");
  project.cmake(R"(add_library(sum SHARED sum.c)
    target_link_options(sum PRIVATE -Wl,--version-script=${CMAKE_SOURCE_DIR}/sum.map)
    add_executable(app main.c)
    target_link_libraries(app sum))");
  const Strings args{"--target=app", "--target=sum", "--pgo=none", "--lto=thin",
                     "--bolt=instrument"};
  EXPECT_TRUE(ends_with(project.run(args), 1, {"all versions of a symbol", "--lto=off"}));
}

} // namespace
} // namespace pgo_build::test
