// A plain CMake project: its stages get their flags through caches/stage-flags.cmake.
#pragma once

#include "pgo_build/build/build_system.hpp"

namespace pgo_build {

std::unique_ptr<BuildSystem> make_plain_cmake(const Request& request, const Tools& tools);

/// The user's configure with the compiler and its tools, and none of a stage's flags. It has no
/// build folder yet.
CmakeInvocation plain_invocation(const Request& request, const Tools& tools, StageKind stage);

/// Configures the project in `folder`.
Survey survey_with_cmake(CmakeInvocation invocation, const fs::path& folder);

} // namespace pgo_build
