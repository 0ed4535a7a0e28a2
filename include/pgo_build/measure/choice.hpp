// From the benchmarks' times to speedups, the candidate to ship, and whether it passes the gate.
#pragma once

#include "pgo_build/measure/rounds.hpp"
#include "pgo_build/measure/statistics.hpp"

namespace pgo_build {

/// Over the baseline: in all benchmarks together, and in each.
struct Speedup : Interval {
  std::map<std::string, Interval> benchmarks;
};
PGO_BUILD_JSON(Speedup, ratio, low, high, benchmarks)

struct Choice {
  std::string chosen;
  std::map<std::string, Speedup> speedups; ///< By candidate; empty if no benchmark gave a time.
  std::map<std::string, Interval> gains;   ///< Of each candidate over the one before it.
  bool noisy = false;                      ///< The interval that matters is too wide to be of use.
};
PGO_BUILD_JSON(Choice, chosen, speedups, gains, noisy)

struct Comparison {
  std::map<std::string, Timed> benchmarks; ///< Those that gave a time.
  std::map<std::string, double> weights;   ///< A benchmark that is absent here has 1.
  Strings variants;                        ///< The simplest first, which is the baseline.
  ShipRule rule = ShipRule::Last;
  bool baseline_can_ship = true;

  [[nodiscard]] Interval speedup(const std::string& variant, const std::string& over) const;
  /// Appends to `warnings` what the user should know of the result.
  [[nodiscard]] Choice choose(Strings& warnings) const;
};

/// Throws, with exit code 3, unless the chosen candidate is surely as fast as asked.
void require_speedup(const Choice& choice, double min_speedup);

} // namespace pgo_build
