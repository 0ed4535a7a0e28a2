// Tells whether a BOLT profile without branch stacks is stale, which BOLT itself never does.
#pragma once

#include "pgo_build/support/runner.hpp"

namespace pgo_build {

/// A sample lies at the start of an instruction, and in changed code mostly does not. Returns the
/// share that do, of the samples in functions that `file` has; 1 for a profile of branches.
double share_on_instructions(const fs::path& profile, const fs::path& file, Runner& runner);

} // namespace pgo_build
