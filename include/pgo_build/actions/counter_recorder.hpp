// Records the counters of clang's instrumentation, together with caches/profile_runtime.c.
#pragma once

#include "pgo_build/actions/built_tree.hpp"
#include "pgo_build/actions/recorder.hpp"

namespace pgo_build {

struct ClangCounters {
  std::string title; ///< Of the workload.
  fs::path raw;      ///< The workload's own folder for raw profiles.
  fs::path llvm_profdata;
  std::map<std::string, BuiltTarget> targets;
  Paths generators; ///< Programs whose counts are no training, though a workload may run them.
  bool continuous = false;
  /// Keep as many values for a site as the format allows. For clang itself that costs much time.
  bool all_values = true;
};

std::unique_ptr<Recorder> make_recorder(ClangCounters settings);

} // namespace pgo_build
