// Times one workload in every variant.
#pragma once

#include "pgo_build/actions/workload_commands.hpp"

namespace pgo_build {

/// Facts: "seconds", for each variant the time of each round. None if it failed, and may.
struct Benchmark {
  std::map<std::string, BoundWorkload> variants; ///< One of them is "baseline".
  Seconds budget;
};

std::unique_ptr<Action> make_action(Benchmark settings);

} // namespace pgo_build
