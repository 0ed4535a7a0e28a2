// Timing as a whole: the baseline, the benchmarks, and the comparison.
#pragma once

#include "pgo_build/measure/compare.hpp"

namespace pgo_build {

struct Measurement {
  StepRef<Choice> choice;
  StepIds gates; ///< Nothing ships unless they pass.
  BenchmarkSteps benchmarks;
};

/// Makes the training workloads the benchmarks, if --measure asks for it and there are none.
void apply_measure_flag(Request& request);

/// The project's own Release build.
Candidate plan_baseline(Plan& plan, const StepIds& after);
/// The same, built after `optimized`, whose errors matter more. Or the project's reference, if the
/// request is to be timed against that.
Candidate plan_baseline(Plan& plan, const Tree& optimized);

/// The first of `candidates` is the baseline.
Measurement plan_measurement(Plan& plan, const std::vector<Candidate>& candidates);

/// Lists the candidates in the report, with their sizes, and their speedups if they were timed.
void report_candidates(Plan& plan, const std::vector<Candidate>& candidates,
                       const std::optional<Measurement>& measurement);

} // namespace pgo_build
