// A plain CMake project: its stages get their flags through caches/stage-flags.cmake.
#pragma once

#include "pgo_build/plan/project.hpp"

namespace pgo_build {

std::unique_ptr<Project> make_cmake_project(const Request& request, const Tools& tools);

} // namespace pgo_build
