// The git branches among what caches/stage-fetch.cmake downloaded.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// Changes whenever a branch has moved.
fs::path followed_branches_file(const Plan& plan);

/// Marks each checkout whose branch has moved, so that the next configure fetches it for all
/// stages. Returns a note for each branch that could not be reached, and so stays as it is.
Strings follow_fetched_branches(const Plan& plan);

} // namespace pgo_build
