// What training missed, and whether the counters are to blame for a failure.
#include "harness/any_builder.hpp"
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

class Review : public testing::TestWithParam<const char*> {};

TEST_P(Review, NamesBlocksThatOnlyTheBenchmarkRunsAndLibrariesWithoutAProfile) {
  const Project project;
  project.write("main.c", R"(volatile int sink;
    int foreign(void);
    __attribute__((noinline)) void left(int i) { sink += i; }
    __attribute__((noinline)) void both(int side) {
      for (int i = 0; i < 5000; ++i)
        if (side) sink ^= i, sink -= 3; else left(i);
    }
    int main(int argc, char **argv) { both(argc > 1); return foreign(); })");
  project.write("foreign.c", "int foreign(void) { return 0; }");
  project.cmake(R"(add_custom_command(OUTPUT libforeign.a
                     COMMAND cc -c ${CMAKE_SOURCE_DIR}/foreign.c COMMAND ar rc libforeign.a foreign.o)
                   add_custom_target(foreign_build DEPENDS libforeign.a)
                   add_executable(app main.c)
                   add_dependencies(app foreign_build)
                   target_link_libraries(app ${CMAKE_BINARY_DIR}/libforeign.a))");
  project.pipeline(R"({"train": [{"run": ["${target:app}"]}],
                       "benchmark": [{"name": "other", "run": ["${target:app}", "other side"]}]})");
  const Strings args{"--compiler", GetParam(), "--benchmark-time", "0.1"};
  const Ran ran = project.succeed(args);
  EXPECT_LT(ran.report.at("training_coverage"), 0.6);
  EXPECT_EQ(ran.report.at("untrained").at(0).at("name"), "both");
  EXPECT_EQ(ran.report.at("uninstrumented"), Json({project.out / "optimized/libforeign.a"}));
  EXPECT_TRUE(mentions(ran.warnings(),
                       {"training covered only", "branches of both", "reaches libforeign.a"}));
  EXPECT_EQ(ran.report.at("profile_applied"), 1.0);

  project.pipeline(R"({"train": [{"shell": "${target:app} && ${target:app} too"}]})");
  Strings until = args;
  append(until, {"--until", "profile.coverage"});
  const Ran covered = project.succeed(until);
  EXPECT_EQ(covered.report.at("training_coverage"), 1.0);
  EXPECT_EQ(covered.status_of("coverage.other"), "cached");
}

TEST(InlinedCode, ThatTrainingMissedIsAPartOfItsCallerAndTimeInTheAllocatorIsNamed) {
  const Project project(22);
  project.write("main.c", R"(#include <stdlib.h>
    void *volatile block;
    void churn(void) { for (int i = 0; i < 20000000; ++i) free(block = malloc(2000)); }
    int main(int argc, char **argv) { for (int i = 0; i < 200; ++i) block = 0; if (argc > 1) churn(); })");
  project.pipeline(R"({"train": [{"run": ["${target:app}"]}],
                       "benchmark": [{"run": ["${target:app}", "churn"]}]})");
  EXPECT_TRUE(mentions(project.succeed({"--until", "profile.coverage"}).warnings(),
                       {"a workload that runs the other branches of main"}));
  const Ran ran = project.succeed({"--until", "profile.reach"});
  EXPECT_GT(ran.report.at("unreachable_share"), 0.5);
  EXPECT_EQ(ran.report.at("unreachable").at(0).at("name"), "the allocator");
}

INSTANTIATE_TEST_SUITE_P(Compilers, Review, testing::Values("clang-19", "gcc"));

TEST_P(AnyBuilder, AWorkloadThatFailsOnlyWithCountersIsNamedAsSuch) {
  const Project project(GetParam());
  project.pipeline(
      R"({"train": [{"name": "inspect", "shell": "! grep -q __llvm_prf ${target:app}"}]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {"\"inspect\"", "only with pgo-build's counters"}));
  project.pipeline(R"({"train": [{"name": "broken", "shell": "${target:app} 5; exit 4"}]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {"\"broken\"", "without counters too"}));
}

INSTANTIATE_TEST_SUITE_P(With, AnyBuilder, each_builder(), builder_name);

} // namespace
} // namespace pgo_build::test
