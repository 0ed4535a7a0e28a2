// The flags of timing.
#pragma once

#include <optional>

namespace pgo_build {

struct MeasureOptions {
  std::optional<double> seconds;
  std::optional<double> min_speedup;
  bool ship_best = false;
  bool times_training = false; ///< The benchmarks are the training workloads, by --measure.
};

} // namespace pgo_build
