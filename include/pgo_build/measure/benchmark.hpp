// The step that times one workload in every candidate.
#pragma once

#include "pgo_build/measure/rounds.hpp"

namespace pgo_build {

/// The first of `candidates` is the baseline.
StepRef<Timed> add_benchmark(Plan& plan, const Workload& workload,
                             const std::vector<Candidate>& candidates);

/// The candidates that were built, without a fallback that is not needed. Reads their prefixes.
std::vector<Candidate> worth_timing(std::vector<Candidate> candidates, const Results& results);

/// While this file exists, that step times its benchmark again.
inline fs::path noise_mark_of(const Plan& plan, const std::string& step) {
  return plan.layout.result(step + ".noisy");
}

} // namespace pgo_build
