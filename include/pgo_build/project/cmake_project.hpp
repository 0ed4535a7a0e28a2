// A plain CMake project: its stages get their flags through caches/stage-flags.cmake.
#pragma once

#include "pgo_build/plan/project.hpp"

namespace pgo_build {

std::unique_ptr<Project> make_cmake_project(const Request& request, const Tools& tools);

/// The user's configure with the compiler and its tools, and none of a stage's flags. It has no
/// build folder yet.
CmakeInvocation plain_invocation(const Request& request, const Tools& tools, StageKind stage);

} // namespace pgo_build
