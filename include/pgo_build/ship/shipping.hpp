// Shipping as a whole: choose a candidate, strip, verify, check, rehearse, publish, package.
#pragma once

#include "pgo_build/measure/measurement.hpp"

namespace pgo_build {

/// Refuses flags of shipping that cannot work here.
void find_shipping_tools(const Request& request, Tools& tools);

/// Returns the step that publishes; it waits for every gate.
StepId plan_shipping(Plan& plan, const std::vector<Candidate>& candidates,
                     const std::optional<Measurement>& measurement);

} // namespace pgo_build
