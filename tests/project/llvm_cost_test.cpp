// What building clang is said to cost, and when a machine is too small for BOLT.
#include "harness/scratch.hpp"
#include "pgo_build/project/llvm/cost.hpp"
#include "pgo_build/support/machine.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

/// The CPU seconds in that row of the manual's table.
double measured(const std::string& row) {
  const std::string page = read_file(checkout_path("docs/performance.md"));
  const Strings cells = split(page.substr(page.find("| " + row)), '|');
  return std::stod(replace_all(cells.at(1), ",", ""));
}

TEST(LlvmCost, IsNearThatOfTheRunInTheManual) {
  ToolchainWork work{.sources = 2880,
                     .stage1_sources = 2880,
                     .trains = true,
                     .lto = LtoMode::Thin,
                     .bolt = BoltMode::Instrument};
  const double whole = measured("What a plain clang") + measured("Sum after stage1");
  EXPECT_NEAR(estimate_cost(work).cpu_seconds, whole, 0.1 * whole);
  work.baseline = true; // One more plain build.
  const double with_baseline = whole + measured("What a plain clang");
  EXPECT_NEAR(estimate_cost(work).cpu_seconds, with_baseline, 0.1 * with_baseline);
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
