// The tools and the compiler of a CMake project, and what the user gives its configure.
#pragma once

#include "pgo_build/plan/tools.hpp"

namespace pgo_build {

/// CMake, the build tool, the preset and the user's caches. The preset's environment becomes this
/// process's.
void find_cmake_tools(const Request& request, Tools& tools);
/// The compiler that a stage's configure would take.
CompilerChoice cmake_compiler(const Request& request, Tools& tools, StageKind stage);

/// The user's caches and definitions for a stage, from the preset, the pipeline and then the flags.
CmakeInvocation user_invocation(const Request& request, const Tools& tools,
                                std::optional<StageKind> stage);

} // namespace pgo_build
