// Replaces final/ in one step. Files that someone else put there stay.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

StepId add_publish(Plan& plan, const Shipment& shipment, const StepIds& gates);

} // namespace pgo_build
