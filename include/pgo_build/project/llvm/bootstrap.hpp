// The variables with which LLVM's own build runs stages, profiles and BOLT, as pgo-build does.
#pragma once

#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

/// Refuses those that are on. For a cache, the error has the command that builds the same.
void refuse_bootstrap_settings(const LlvmSetup& setup);

} // namespace pgo_build
