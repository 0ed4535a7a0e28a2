// Which measure of time a benchmark is judged by.
#include "pgo_build/measure/choice.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

/// Waits for a processor make the faster variant look slower.
Timed on_a_busy_machine(const Activity& baseline, const Activity& variant) {
  return {.seconds = {{"baseline", {2.2, 2.2, 2.2}}, {"pgo", {4.4, 4.4, 4.4}}},
          .cpu_seconds = {{"baseline", {1.1, 1.1, 1.1}}, {"pgo", {1, 1, 1}}},
          .activity = {{"baseline", baseline}, {"pgo", variant}}};
}

double ratio_under(Metric metric, Timed timed) {
  timed.choose_measure(metric);
  return Comparison{.benchmarks = {{"only", timed}}}.speedup("pgo", "baseline").ratio;
}

TEST(Metric, IsCpuTimeOnlyIfEveryVariantOnlyComputesOnOneThread) {
  const Activity computes{.looks = 100, .asleep = 1};
  EXPECT_NEAR(ratio_under(Metric::Auto, on_a_busy_machine(computes, computes)), 1.1, 1e-9);
  EXPECT_NEAR(ratio_under(Metric::Wall, on_a_busy_machine(computes, computes)), 0.5, 1e-9);
  for (const Activity& other :
       {Activity{.looks = 100, .asleep = 10}, {.looks = 100, .parallel = 10}, {.looks = 2}}) {
    EXPECT_NEAR(ratio_under(Metric::Auto, on_a_busy_machine(computes, other)), 0.5, 1e-9);
    EXPECT_NEAR(ratio_under(Metric::Cpu, on_a_busy_machine(computes, other)), 1.1, 1e-9);
  }
}

/// Whether, before long, twenty looks in a row at a shell line all see what `fits` asks for.
bool settles(const std::string& line, bool (*fits)(const Activity&)) {
  Process process({.args = {"sh", "-c", line}}, {});
  for (int attempt = 0; attempt < 2000; ++attempt) {
    Activity seen;
    for (int look = 0; look < 20; ++look)
      seen.look_at(process.pid());
    if (seen.looks == 20 && fits(seen))
      return true;
    process.wait_for(Seconds(0.01));
  }
  return false;
}

TEST(Activity, TellsComputingFromSleepingAndFromWorkInParallel) {
  const std::string spin = "sh -c 'while :; do :; done'";
  EXPECT_TRUE(settles(spin + "; true", [](const Activity& seen) { return seen.only_computes(); }));
  EXPECT_TRUE(settles("sleep 600; true", [](const Activity& seen) { return seen.asleep == 20; }));
  EXPECT_TRUE(settles(spin + " & " + spin + "; true",
                      [](const Activity& seen) { return seen.parallel == 20; }));
}

} // namespace
} // namespace pgo_build::test
