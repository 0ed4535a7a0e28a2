// The flags of timing.
#pragma once

#include <cstdint>
#include <optional>

namespace pgo_build {

enum class ShipRule : std::uint8_t { Safe, Last, Best };

struct MeasureOptions {
  std::optional<double> min_speedup;
  ShipRule ship = ShipRule::Safe;
  bool times_training = false; ///< The benchmarks are the training workloads, by --measure.
  bool off = false;            ///< --no-benchmark
  /// The benchmarks are pgo-build's own, and the baseline is a build that exists anyway.
  bool against_reference = false;
};

} // namespace pgo_build
