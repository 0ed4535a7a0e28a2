// Two profiles side by side: how much of one the other covers, and how alike they are.
#pragma once

#include "pgo_build/profile/profile.hpp"

namespace pgo_build {

struct UntrainedFunction {
  std::string name;
  std::uint64_t count = 0;  ///< In its blocks that training never ran.
  bool was_entered = false; ///< Training ran other parts of it.
};

inline constexpr std::size_t untrained_listed = 10;

struct Coverage {
  std::optional<double> share;              ///< Null if the use counted nothing.
  std::vector<UntrainedFunction> untrained; ///< The largest count first.
};

/// The share of the counts of `use` that lies in blocks which `training` ran. Both are
/// instrumentation profiles, or both are GCC's.
Coverage training_coverage(const fs::path& training, const fs::path& use,
                           const ProfileTools& tools);

struct FunctionDifference {
  std::string name;
  double share_a = 0; ///< Of the first profile's counts.
  double share_b = 0;
  double difference = 0; ///< Its part of 1 - overlap.
};

struct ProfileDifference {
  /// The sum, over all blocks, of the smaller of a block's shares in the two profiles.
  double overlap = 0;
  std::vector<FunctionDifference> functions; ///< At most 20, the largest difference first.
};

/// Kinds without block counters are compared function by function. A static function is known by
/// its file's base name, so the profiles may come from different checkouts.
ProfileDifference diff_profiles(const fs::path& a, const fs::path& b, const ProfileTools& tools);

/// The whole output of `profile diff`.
std::string show_difference(const ProfileDifference& difference, bool json);

} // namespace pgo_build
