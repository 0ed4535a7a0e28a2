// Spares compiles and links whose inputs have only new dates, as after a new checkout.
#pragma once

#include "pgo_build/buildsys/dependencies.hpp"

namespace pgo_build {

/// Vouches for the compiles and links that were current at the time `recorded`. The outputs of the
/// files that have changed since must be gone before the build. The vouchers go into `folder`.
void vouch_for_outputs(const Dependencies& graph, std::int64_t recorded, const fs::path& folder);

} // namespace pgo_build
