// Merges profiles for PGO, and judges the training behind them.
#pragma once

#include "pgo_build/engine/action.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

namespace pgo_build {

/// Takes in profiles from elsewhere. Facts: as for Merge.
struct Import {
  std::string title; ///< Who asked for them.
  Paths paths;
  std::string kind; ///< The kind that the build can use.
  Toolchain toolchain;
  fs::path output;
};

struct TrainedProfile {
  std::string name;
  std::uint64_t weight = 1;
  fs::path path;
  std::optional<Strings> ran; ///< The targets that have counts in it, if that is known.
};

/// Facts: "hash", "flavor", "hottest" [{name, count}] and "training" [{name, share}].
struct Merge {
  std::vector<TrainedProfile> profiles;
  fs::path first_round; ///< If set, the profiles are context-sensitive, and are added to this one.
  Toolchain toolchain;
  Strings products;          ///< Those that no workload ran are named.
  bool all_must_run = false; ///< That is then an error.
  bool counts_are_samples = false;
  /// May refuse the merged profile before it is published.
  std::function<void(const fs::path& merged)> check;
  fs::path output;
  fs::path published; ///< Gets a copy; may be empty.
};

std::unique_ptr<Action> make_action(Import settings);
std::unique_ptr<Action> make_action(Merge settings);

} // namespace pgo_build
