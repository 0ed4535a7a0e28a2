// One build of the product, as a workload sees it.
#pragma once

#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/plan/built_tree.hpp"

namespace pgo_build {

/// The stand-in for each file of a tree.
using Swaps = std::map<fs::path, fs::path>;

struct Variant {
  fs::path tree;
  BuiltTree built;
  std::map<std::string, fs::path> files; ///< ${target:NAME}
  Swaps swaps;                           ///< In force while a workload runs.
  Environment env;
  Paths library_path; ///< Goes in front of LD_LIBRARY_PATH.

  /// How a `build` workload is configured, apart from its source and its own definitions. It names
  /// the compiler under training.
  CmakeInvocation compiles_with;
  /// If set, the same toolchain without counters. It answers the probes of that configure.
  fs::path probe_prefix;
  fs::path replay_tree; ///< Whose compile commands `replay` takes.
};

} // namespace pgo_build
