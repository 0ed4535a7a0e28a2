// Proves that a prefix is fit to ship.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

/// Verifies a moved copy.
StepId add_verify(Plan& plan, const Shipment& shipment);

/// Checks a prefix where it stands. It may fill `work`.
void verify_prefix(const Plan& plan, const Prefix& prefix, const fs::path& work,
                   StepContext& context);

} // namespace pgo_build
