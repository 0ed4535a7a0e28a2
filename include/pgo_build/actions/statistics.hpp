// From paired timings to a speedup with an interval.
#pragma once

#include <cstddef>
#include <vector>

namespace pgo_build {

struct Interval {
  double ratio = 1;
  double low = 1;
  double high = 1;
};

/// The fewest rounds that `speedup_interval` takes.
inline constexpr std::size_t min_rounds = 6;

/// How many times faster `variant` is than `baseline`, with a 95% interval. Element i of each holds
/// the seconds measured in round i.
Interval speedup_interval(const std::vector<double>& baseline, const std::vector<double>& variant);

} // namespace pgo_build
