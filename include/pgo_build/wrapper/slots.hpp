// Bounds how many jobs of one kind run at once, across all calls of pgo-build-cc.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// Waits for one of `count` locks in `folder`, which is held until the result is closed. With a
/// count of 0 there is no bound.
Descriptor take_slot(unsigned count, const fs::path& folder);

} // namespace pgo_build
