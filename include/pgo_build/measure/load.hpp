// How busy the machine is with work that is not ours.
#pragma once

#include <string>

namespace pgo_build {

/// Processor time since the machine started, over all cores.
struct ProcessorTime {
  double all = 0;
  double others = 0; ///< Not idle and not ours. It includes what a hypervisor took away.

  static ProcessorTime now();
  /// From the first line of /proc/stat, and our own time in the same unit.
  static ProcessorTime parse(const std::string& stat, double ours);

  /// From 0 to 1; 0 if no time has passed.
  [[nodiscard]] double share_of_others_since(const ProcessorTime& start) const;
};

} // namespace pgo_build
