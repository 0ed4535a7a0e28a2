// Record a workload for BOLT: one profile for each file, from its own counts or samples.
#pragma once

#include "pgo_build/workload/train.hpp"

namespace pgo_build {

/// For the files that the step `instrument` made.
RecorderMaker bolt_counter_recorder(const Plan& plan, const StepId& instrument);
RecorderMaker bolt_sample_recorder(const Plan& plan);

} // namespace pgo_build
