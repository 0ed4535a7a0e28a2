// Builds and runs programs with a finished clang toolchain, and with each runtime that was asked
// for.
#pragma once

#include "pgo_build/engine/action.hpp"
#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

void verify_toolchain(const LlvmSetup& setup, const fs::path& prefix, const fs::path& work,
                      StepContext& context);
Commands preview_toolchain_checks(const LlvmSetup& setup, const fs::path& prefix,
                                  const fs::path& work);

} // namespace pgo_build
