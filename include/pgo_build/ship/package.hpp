// Archives what is shipped, reproducibly, with a manifest and a checksum.
#pragma once

#include "pgo_build/ship/prepare.hpp"

namespace pgo_build {

void add_package(Plan& plan, const Shipment& shipment, const StepId& publish);

/// The mode and options for `cmake -E tar`. An ending other than .tar.gz, .tar.xz or .tar.zst is
/// bad input.
Strings compression_args(const fs::path& archive);

} // namespace pgo_build
