// Which compiler a configure would take, and for which machine.
#pragma once

#include "pgo_build/cmake/invocation.hpp"

namespace pgo_build {

struct CompilerChoice {
  std::string cc; ///< Empty if nothing names one.
  std::string cxx;
  Strings flags; ///< All that CMake would give a C compile, a target and a sysroot included.
  Strings emulator;
  bool names_system = false; ///< CMAKE_SYSTEM_NAME is set, so CMake knows that it cross-compiles.
};

/// Goes by the invocation's definitions. Where a toolchain file or the project's first lines may
/// choose otherwise, CMake reads those, in a temporary folder, and stops before it tries a
/// compiler.
CompilerChoice choose_compiler(const CmakeInvocation& invocation);

} // namespace pgo_build
