// Merges the workloads' profiles, and judges the training behind them.
#pragma once

#include "pgo_build/plan/plan.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/workload/recorder.hpp"

namespace pgo_build {

/// What differs between the kinds of training.
struct MergeRules {
  /// If set, the profiles are context-sensitive, and are added to this one.
  std::optional<Profile> first_round;
  bool counts_are_samples = false;
  /// May refuse the merged profile before it is published.
  std::function<void(const fs::path& merged)> check;
};

struct Merge {
  struct Part {
    std::string name; ///< Of the workload.
    std::uint64_t weight = 1;
    StepId step;                         ///< Leaves its profile.
    std::optional<StepRef<Trained>> run; ///< The same step, unless the profile is a stored one.
  };

  std::string id;
  std::vector<Part> parts;
  std::optional<Tree> tree; ///< If set, those of its products that no workload ran are named.
  MergeRules rules;
  fs::path published; ///< Gets a copy; may be empty.
};

Profile add_merge(Plan& plan, const Merge& merge);

/// A command that does about what `merge_profiles` does, for a dry run.
Command merge_command(const Toolchain& toolchain, const std::vector<WeightedInput>& inputs,
                      const fs::path& output);
ProfileInfo profile_info(const ProfileSummary& summary, const fs::path& file, StepContext& context);

} // namespace pgo_build
