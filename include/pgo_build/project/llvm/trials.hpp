// Builds and runs programs with as much of a clang toolchain as a prefix holds.
#pragma once

#include "pgo_build/engine/action.hpp"

namespace pgo_build {

void verify_toolchain(const fs::path& prefix, const fs::path& work, StepContext& context);
Commands preview_toolchain_checks(const fs::path& prefix, const fs::path& work);

} // namespace pgo_build
