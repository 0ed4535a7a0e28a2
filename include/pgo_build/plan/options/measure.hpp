// The flags of timing.
#pragma once

#include <optional>

namespace pgo_build {

struct MeasureOptions {
  std::optional<double> seconds;
  std::optional<double> min_speedup;
  bool ship_best = false;
  bool times_training = false; ///< The benchmarks are the training workloads, by --measure.
  bool off = false;            ///< --no-benchmark
  /// The benchmarks are pgo-build's own, and the baseline is a build that exists anyway.
  bool against_reference = false;
};

} // namespace pgo_build
