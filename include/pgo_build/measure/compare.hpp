// Turns the benchmarks' times into speedups, and chooses the candidate to ship.
#pragma once

#include "pgo_build/measure/benchmark.hpp"
#include "pgo_build/measure/statistics.hpp"

namespace pgo_build {

PGO_BUILD_JSON(Interval, ratio, low, high)

/// Over the baseline: in all benchmarks together, and in each.
struct Speedup : Interval {
  std::map<std::string, Interval> benchmarks;
};
PGO_BUILD_JSON(Speedup, ratio, low, high, benchmarks)

struct Choice {
  std::string chosen;
  std::map<std::string, Speedup> speedups; ///< By candidate; empty if no benchmark gave a time.
};
PGO_BUILD_JSON(Choice, chosen, speedups)

/// `candidates` are in the order of the pipeline, from the baseline.
StepRef<Choice> add_comparison(Plan& plan, const std::map<std::string, StepRef<Timed>>& benchmarks,
                               const std::vector<Candidate>& candidates);

/// Fails with exit code 3 unless the chosen candidate is surely as fast as asked.
StepId add_speedup_gate(Plan& plan, const StepRef<Choice>& choice, double min_speedup);

} // namespace pgo_build
