// What building clang is said to cost, and when a machine is too small for BOLT.
#include "pgo_build/project/llvm/cost.hpp"
#include "pgo_build/support/machine.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

TEST(LlvmCost, IsNearThatOfTheRealBenchmarkPipeline) {
  const ToolchainWork work{.sources = 2880,
                           .trains = true,
                           .baseline = true,
                           .lto = LtoMode::Thin,
                           .bolt = BoltMode::Instrument};
  constexpr double measured = 17'787 + 9'536; // Product and baseline, without simplified bitcode.
  EXPECT_NEAR(estimate_cost(work).cpu_seconds, measured, 0.15 * measured);
}

TEST(LlvmCost, BoltIsRefusedOnlyWhereItCannotFit) {
  ToolchainWork work{.sources = 2880, .bolt = BoltMode::Instrument}; // LLVM 22 with X86.
  EXPECT_FALSE(why_bolt_cannot_fit(work, 15 * gibibyte));
  const std::optional<Error> error = why_bolt_cannot_fit(work, 8 * gibibyte);
  EXPECT_THAT(error ? error->fix : "", testing::HasSubstr("--bolt=perf"));
  work.bolt_counts_all = true;
  EXPECT_TRUE(why_bolt_cannot_fit(work, 15 * gibibyte));
  work.bolt = BoltMode::Perf;
  EXPECT_FALSE(why_bolt_cannot_fit(work, 8 * gibibyte));
}

} // namespace
} // namespace pgo_build::test
