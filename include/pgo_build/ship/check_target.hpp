// --check-target: the project's own tests, run on what is about to be shipped, as a gate.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

/// A step for each of the pipeline's `check_targets`, and the stage that they need, if any.
StepIds add_check_targets(Plan& plan, const Shipment& shipment, const StepId& verify);

} // namespace pgo_build
