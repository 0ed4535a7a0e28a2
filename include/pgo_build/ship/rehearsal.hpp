// Runs the files about to ship on training work, and finds out why if they fail.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

/// A training workload that passed in this pipeline.
struct PassedTraining {
  const TrainingRun* run = nullptr; ///< Its first.
  double seconds = 0;
  Strings reached; ///< The shipped targets that it runs.
};

/// For each of `targets`, the quickest workload that reaches it. A slow one is taken only for a
/// target that is not among `tried_otherwise`.
std::vector<PassedTraining> quickest_cover(const std::vector<PassedTraining>& passed,
                                           const Strings& targets, const Strings& tried_otherwise);

/// Lets `step` read what `choose_rehearsal` reads.
void wait_for_training(const Plan& plan, Step& step);
std::vector<PassedTraining> choose_rehearsal(const Plan& plan, const Prefix& prefix,
                                             const Results& results);
/// The workload, with a time limit that only a hang exceeds.
Workload with_time_limit(const PassedTraining& training);

StepId add_rehearsal(Plan& plan, const Shipment& shipment, const StepIds& after);

} // namespace pgo_build
