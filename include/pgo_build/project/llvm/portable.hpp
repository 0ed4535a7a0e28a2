// What the product is linked against: --portable, --sysroot and LLVM_ENABLE_LIBCXX.
#pragma once

#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

/// Gives a stage after stage1 the settings of --portable and --sysroot.
void choose_libraries(const LlvmSetup& setup, CmakeInvocation& invocation, bool installs);

/// Refuses settings that contradict --portable, and a --sysroot that is no folder. Returns a
/// warning for each compression library that the toolchain will go without.
Strings check_portable_settings(const LlvmSetup& setup);

/// Builds and runs a small program as the later stages will; LLVM's own probes only warn.
/// Empty if that works, or if nothing unusual is asked for.
std::optional<Error> why_product_cannot_link(const LlvmSetup& setup, const Toolchain& compiler);

/// Fails if a program of the prefix loads a library that is neither the C library's nor its own.
void require_portable(const fs::path& prefix);

} // namespace pgo_build
