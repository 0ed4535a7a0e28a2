// compiler-rt, libc++ and the other runtimes: of stage1, and of the toolchain that ships.
#pragma once

#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

/// What is built for one target.
struct TargetRuntimes {
  std::string triple; ///< Empty for this machine, as clang's default target.
  Strings flags;      ///< What compiling for it takes, such as a sysroot.
  /// Of "builtins", "profile", "ubsan", "fuzzer", and the names in LLVM_ENABLE_RUNTIMES and in
  /// COMPILER_RT_SANITIZERS_TO_BUILD.
  Strings parts;
};

struct Runtimes {
  Strings components; ///< They install all of `targets`.
  std::vector<TargetRuntimes> targets;
};

/// Completes what the user asked for with what it cannot be built or used without.
Runtimes add_shipped_runtimes(const LlvmSetup& setup, CmakeInvocation& invocation);

/// Adds what the later stages link with, and returns the targets that build it.
Strings add_stage1_runtimes(const LlvmSetup& setup, CmakeInvocation& invocation);

/// The stamps and contents of the CMake builds in which LLVM has the new clang compile the
/// runtimes.
Paths runtime_build_state(const fs::path& tree);

} // namespace pgo_build
