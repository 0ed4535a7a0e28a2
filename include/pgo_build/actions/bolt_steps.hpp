// The steps of the BOLT stage, apart from its training.
#pragma once

#include "pgo_build/actions/bolt_call.hpp"
#include "pgo_build/actions/prefix.hpp"

namespace pgo_build {

/// Refuses, from a configured tree, a link that strips what BOLT needs.
struct BoltPreflight {
  fs::path tree;
  Strings targets; ///< All that is linked.
};

/// Facts: "files", each instrumented file by its target's name.
struct BoltInstrument {
  Bolt bolt;
  BoltFiles files;
  /// If it has a root, `files` are in it, and a second copy of it gets the instrumented ones.
  Prefix prefix;
  fs::path output;
  fs::path raw; ///< They write to a folder for each target below this one.
  Strings args;
  bool continuous = false;
  std::optional<unsigned> threads;
  /// If it is given, functions that never ran in this PGO profile get no counters.
  fs::path counters;
  fs::path llvm_profdata;
};

struct BoltProfiles {
  std::string title;
  std::uint64_t weight = 1;
  fs::path folder;     ///< Or one file, if it is stored.
  bool stored = false; ///< It comes from the user, so having no target's profile is bad input.
};

/// Merges each target's profiles. It fails if no target has any.
struct BoltMerge {
  std::vector<BoltProfiles> sources;
  Strings targets;
  fs::path output;
  fs::path published; ///< Gets a copy of each file; may be empty.
};

/// Facts: a Prefix, and "files" [{file, functions, with_profile, taken_branches}].
struct BoltOptimize {
  Bolt bolt;
  Prefix input;
  Strings targets;
  fs::path profiles;
  Strings args;
  fs::path root;
  std::optional<unsigned> threads;
  bool stored = false; ///< A profile may be of another build.
};

std::unique_ptr<Action> make_action(BoltPreflight settings);
std::unique_ptr<Action> make_action(BoltInstrument settings);
std::unique_ptr<Action> make_action(BoltMerge settings);
std::unique_ptr<Action> make_action(BoltOptimize settings);

} // namespace pgo_build
