// Runs a workload on what is about to be shipped, as a gate.
#pragma once

#include "pgo_build/actions/workload_commands.hpp"

namespace pgo_build {

struct Check {
  BoundWorkload bound;
};

std::unique_ptr<Action> make_action(Check settings);

} // namespace pgo_build
