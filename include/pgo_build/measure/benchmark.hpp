// Times one workload in every candidate.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// For each candidate, the seconds of each round.
using Timings = std::map<std::string, std::vector<double>>;

struct Timed {
  Timings seconds; ///< Empty if the benchmark failed, and may.
};
PGO_BUILD_JSON(Timed, seconds)

/// The first of `candidates` is the baseline.
StepRef<Timed> add_benchmark(Plan& plan, const Workload& workload,
                             const std::vector<Candidate>& candidates);

/// The candidates that were built, without a fallback that is not needed. Reads their prefixes.
std::vector<Candidate> worth_timing(std::vector<Candidate> candidates, const Results& results);

} // namespace pgo_build
