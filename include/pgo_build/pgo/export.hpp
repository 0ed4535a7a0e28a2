// --export: the profile, where it came from, and the CMake file that applies it.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// Adds a step that waits for all others, so it is the last planner. Without --export it adds none.
void plan_export(Plan& plan, const std::optional<Profile>& profile,
                 const std::optional<Tree>& optimized = {});

} // namespace pgo_build
