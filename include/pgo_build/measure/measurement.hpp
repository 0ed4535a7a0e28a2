// Timing as a whole: the baseline, the benchmarks, and the comparison.
#pragma once

#include "pgo_build/measure/compare.hpp"

namespace pgo_build {

struct Measurement {
  StepRef<Choice> choice;
  StepIds gates; ///< Nothing ships unless they pass.
};

/// The project's own Release build. It is built after `optimized`, whose errors matter more.
Candidate plan_baseline(Plan& plan, const Tree& optimized);

/// The first of `candidates` is the baseline.
Measurement plan_measurement(Plan& plan, const std::vector<Candidate>& candidates);

/// Lists the candidates in the report, with their sizes, and their speedups if they were timed.
void report_candidates(Plan& plan, const std::vector<Candidate>& candidates,
                       const std::optional<Measurement>& measurement);

} // namespace pgo_build
