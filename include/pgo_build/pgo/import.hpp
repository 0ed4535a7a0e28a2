// Takes in profiles from elsewhere.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// Adds the quick check `id`, which sums `paths` into `output`. `title` says who asked for them.
StepRef<ProfileInfo> add_import(Plan& plan, const std::string& id, const std::string& title,
                                const Paths& paths, const fs::path& output);

} // namespace pgo_build
