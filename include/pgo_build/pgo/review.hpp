// What the profile misses. These steps only inform: none of them can fail a run.
#pragma once

#include "pgo_build/workload/train.hpp"

namespace pgo_build {

/// Runs each benchmark once in the instrumented `tree`, and finds the blocks that training, which
/// made `profile`, never ran.
void plan_coverage(Plan& plan, const Tree& tree, const Profile& profile,
                   const RecorderMaker& recorder);

/// Finds the code that the optimized `tree` builds and links into a product without the profile.
void plan_uninstrumented(Plan& plan, const Tree& tree);

/// Samples each benchmark once in the optimized `tree`, to see how much time is spent outside it.
void plan_reach(Plan& plan, const Tree& tree, const StepId& after);

/// Builds the instrumented tree of `bound` without counters, and runs the workload there. Returns
/// `error` with what that showed.
Error blame_counters(const Plan& plan, const BoundWorkload& bound, Recorder& recorder, Error error,
                     StepContext& context);
/// Where it builds.
inline fs::path tree_without_counters(const Plan& plan) {
  return plan.layout.work("without-counters");
}

inline Step diagnostic_step(std::string id, StepIds needs, StepIds after = {}) {
  Step step{std::move(id), std::move(needs), std::move(after)};
  step.optional = true;
  step.diagnostic = true;
  return step;
}

} // namespace pgo_build
