// The flags of timing.
#pragma once

#include "pgo_build/support/files.hpp"

#include <cstdint>
#include <map>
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
  /// A test's clock: the seconds of one run with these files, by target. Empty: the real one.
  std::function<double(const std::map<std::string, fs::path>&)> clock;
};

} // namespace pgo_build
