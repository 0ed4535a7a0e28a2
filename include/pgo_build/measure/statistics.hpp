// From paired timings to a speedup with an interval.
#pragma once

#include "pgo_build/report/figures.hpp"

#include <cstddef>
#include <vector>

namespace pgo_build {

/// An estimate of the logarithm of a speedup.
struct LogRatio {
  double mean = 0;
  double variance = 0; ///< Of `mean`.
  double degrees_of_freedom = 1;
  double weight = 1; ///< Its part in a mean of several.
};

/// The fewest rounds that `estimate_speedup` takes.
inline constexpr std::size_t min_rounds = 3;

/// Element i of each holds the seconds measured in round i. Pairing cancels a machine's slow
/// phases, and trimming a fifth from each end cancels its stalls (Tukey and McLaughlin's interval).
LogRatio estimate_speedup(const std::vector<double>& baseline, const std::vector<double>& variant);

/// The weighted geometric mean of independent speedups, with its 95% interval.
Interval speedup_interval(const std::vector<LogRatio>& estimates);

/// 0 if there are no values.
double median(std::vector<double> values);

} // namespace pgo_build
