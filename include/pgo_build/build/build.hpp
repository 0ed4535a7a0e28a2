// Asks ninja or make for a stage's targets.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// `tree` has its configure step.
StepRef<BuiltTree> add_build(Plan& plan, const Tree& tree, const StageSpec& spec);

/// Runs a build tool, and reports its counter as the step's progress.
RunOptions with_progress(StepContext& context);

} // namespace pgo_build
