// Runs a workload on what is about to be shipped, as a gate.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

StepId add_check(Plan& plan, const Shipment& shipment, const Workload& workload,
                 const StepId& verify);

} // namespace pgo_build
