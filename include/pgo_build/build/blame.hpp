// Finds out by experiment whether a stage's own flags broke one of its commands.
#pragma once

#include "pgo_build/build/build_system.hpp"
#include "pgo_build/build/failed_command.hpp"
#include "pgo_build/support/error.hpp"

namespace pgo_build {

/// Some of the flags that a stage adds to the project's.
struct Suspect {
  enum class Kind : std::uint8_t { Counters, Profile, Lto, Bolt };

  Kind kind = Kind::Counters;
  std::string name;   ///< Completes "fails only with ...".
  std::string advice; ///< For when a target cannot go without them.
  std::function<bool(const std::string& word)> has;
  Strings needed_by; ///< The targets for which the run is pointless without them.
};

struct Blame {
  const BuildSystem& system;
  std::string jobs;
  fs::path tree;
  Environment env; ///< Of the build tool.
  std::vector<Suspect> suspects;

  /// Configures the tree so that `failed` works, and leaves a warning for `workarounds`. If there
  /// is no such way, throws `error` with its true cause.
  void work_around(const FailedCommand& failed, const Error& error, StepContext& context) const;
};

} // namespace pgo_build
