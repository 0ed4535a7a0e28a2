// Replaces final/, and leaves what the user put there as it is.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

StepId add_publish(Plan& plan, const Shipment& shipment, const StepIds& gates);

} // namespace pgo_build
