// The summaries of lit and ctest.
#include "pgo_build/ship/test_results.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

TestResults results_of(std::string_view output) {
  TestResults results;
  LineSplitter lines([&](std::string_view line) { results.read(line); });
  lines.feed(output);
  return results;
}

TEST(TestResults, CountEveryKindOfLitResult) {
  const TestResults results = results_of(R"(********************
Expectedly Failed Tests (1):
  lld :: known.s

Failed Tests (2):
  lld :: ELF/a.s
  lld :: ELF/b c.s

Unexpectedly Passed Tests (1):
  lld :: mended.s

Total Discovered Tests: 3010
  Unsupported        :    5 (0.17%)
  Passed             : 3000 (99.67%)
  Passed With Retry  :    1 (0.03%)
  Expectedly Failed  :    1 (0.03%)
  Failed             :    2 (0.07%)
  Unexpectedly Passed:    1 (0.03%)
)");
  EXPECT_THAT(results.failed,
              testing::ElementsAre("lld :: ELF/a.s", "lld :: ELF/b c.s", "lld :: mended.s"));
  EXPECT_EQ(results.passed, 3001U);
  EXPECT_EQ(results.not_run, 6U);
}

TEST(TestResults, DoNotTakeASkippedTestOfCtestForAPassedOne) {
  const TestResults results = results_of("75% tests passed, 1 tests failed out of 4\n\n"
                                         "The following tests did not run:\n"
                                         "\t  2 - slow (Skipped)\n\t  5 - off (Disabled)\n\n"
                                         "The following tests FAILED:\n\t  3 - a - b (SEGFAULT)\n");
  EXPECT_THAT(results.failed, testing::ElementsAre("a - b (SEGFAULT)"));
  EXPECT_EQ(results.passed, 2U);
  EXPECT_EQ(results.not_run, 2U);
  EXPECT_FALSE(results_of("all is well\n").summarized);
}

} // namespace
} // namespace pgo_build::test
