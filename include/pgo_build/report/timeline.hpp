// Where a run's time went.
#pragma once

#include "pgo_build/engine/events.hpp"

#include <set>

namespace pgo_build {

/// The ids on the chain of dependent steps whose wall times have the largest sum: more cores could
/// not have ended the run sooner without speeding up one of these. Skipped steps are left out.
std::set<std::string> critical_path(const std::vector<StepResult>& steps);

/// From the start of the run to the end of its last step.
double run_seconds(const std::vector<StepResult>& steps);

/// True if an earlier run did the work behind the step's result, or some of it.
bool is_from_earlier_run(const StepResult& step);

/// Gives each such step the cost that it had then. Times of several runs share no clock, so if
/// there is one, each step starts where the one before it ends.
std::vector<StepResult> with_earlier_costs(std::vector<StepResult> steps);

/// Such as "9 ran, 3 cached".
std::string count_outcomes(const std::vector<StepResult>& steps);

} // namespace pgo_build
