// The step that races a candidate against the best one so far.
#pragma once

#include "pgo_build/tune/search.hpp"

namespace pgo_build {

/// Every candidate is built in the same trees, so each races from a copy of its files, in the
/// folder of its name below `kept`. The step comes after `gates`. It fails only if the opponent
/// does.
StepRef<Trial> add_race(Plan& plan, const Candidate& candidate, const StepIds& gates,
                        const Trial& trial, const fs::path& kept);

} // namespace pgo_build
