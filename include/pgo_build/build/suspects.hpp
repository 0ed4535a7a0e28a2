// The groups of flags that a stage adds, as suspects for when one of its commands fails.
#pragma once

#include "pgo_build/build/blame.hpp"
#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

std::vector<Suspect> suspects_of(const Plan& plan, const StageSpec& spec);

} // namespace pgo_build
