// The figures that steps find out and the report shows. Steps store them as they are.
#pragma once

#include "pgo_build/support/json.hpp"

namespace pgo_build {

/// Below this share of a profile's counts applied, or of the benchmarks' covered, a run complains.
inline constexpr double enough_of_a_profile = 0.9;

struct NamedShare {
  std::string name;
  double share = 0;
};
PGO_BUILD_JSON(NamedShare, name, share)

struct FunctionCount {
  std::string name; ///< As the profile spells it: mangled, and "FILE;NAME" if static.
  std::uint64_t count = 0;
  std::string problem; ///< Why a build did not use its counts, if it did not.
};
PGO_BUILD_JSON(FunctionCount, name, count, problem)

/// A speedup, and its 95% interval.
struct Interval {
  double ratio = 1;
  double low = 1;
  double high = 1;

  [[nodiscard]] bool is_faster() const { return low > 1; }
  [[nodiscard]] bool is_slower() const { return high < 1; }
};
PGO_BUILD_JSON(Interval, ratio, low, high)

/// Medians of the rounds.
struct Timing {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  std::uint64_t max_rss_bytes = 0;

  /// Takes in another benchmark: the times add up, and the largest memory stands.
  void add(const Timing& other) {
    wall_seconds += other.wall_seconds;
    cpu_seconds += other.cpu_seconds;
    max_rss_bytes = std::max(max_rss_bytes, other.max_rss_bytes);
  }
};

struct BoltedFile {
  fs::path file; ///< Relative to the prefix.
  std::uint64_t functions = 0;
  std::uint64_t with_profile = 0;
  std::vector<std::uint64_t> taken_branches; ///< Before, then after.

  [[nodiscard]] std::optional<std::uint64_t> taken_before() const {
    return taken_branches.size() < 2 ? std::nullopt : std::optional(taken_branches.front());
  }
  [[nodiscard]] std::optional<std::uint64_t> taken_after() const {
    return taken_branches.size() < 2 ? std::nullopt : std::optional(taken_branches.back());
  }
};
PGO_BUILD_JSON(BoltedFile, file, functions, with_profile, taken_branches)

} // namespace pgo_build
