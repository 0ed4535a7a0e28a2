// Archives what is shipped, reproducibly, with a manifest and a checksum.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

void add_package(Plan& plan, const Shipment& shipment, const StepId& publish);

/// Refuses an archive's name or a top folder that cannot work.
void check_package_flags(const ShipOptions& options);

} // namespace pgo_build
