// Runs one training workload, and keeps its profile.
#pragma once

#include "pgo_build/workload/bound_workload.hpp"
#include "pgo_build/workload/recorder.hpp"

namespace pgo_build {

/// Gets the workload and a folder of its own.
using RecorderMaker =
    std::function<std::unique_ptr<Recorder>(const BoundWorkload& bound, const fs::path& raw)>;

/// The profiles end up in the folder `Layout::result` of the step.
StepRef<Trained> add_training(Plan& plan, Step step, const Workload& workload, const Tree& tree,
                              const std::function<Variant(const Results&)>& variant,
                              const RecorderMaker& recorder);

} // namespace pgo_build
