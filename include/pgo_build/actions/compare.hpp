// Turns the benchmarks' times into speedups, and chooses the variant to ship.
#pragma once

#include "pgo_build/engine/action.hpp"

namespace pgo_build {

/// For each variant, the seconds of each round.
using Timings = std::map<std::string, std::vector<double>>;

/// Facts: "chosen"; "speedups", by variant {ratio, low, high, benchmarks}.
struct Compare {
  std::map<std::string, Timings> benchmarks;
  Strings variants; ///< In the order of the pipeline, from "baseline".
  bool ship_best = false;
};

/// Fails with exit code 3 unless the chosen variant is surely as fast as asked.
struct SpeedupGate {
  Json comparison; ///< Compare's facts.
  double min_speedup = 1;
};

std::unique_ptr<Action> make_action(Compare settings);
std::unique_ptr<Action> make_action(SpeedupGate settings);

} // namespace pgo_build
