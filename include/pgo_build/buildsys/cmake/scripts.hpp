// Custom commands without a depfile may read anything, so they run again before each build.
#pragma once

#include "pgo_build/buildsys/dependencies.hpp"
#include "pgo_build/engine/step_context.hpp"

namespace pgo_build {

struct ScriptRerun {
  const Dependencies& graph;
  fs::path source;
  fs::path scratch; ///< For copies of what the commands made last time.
  Environment env;
  /// If false, a file that comes out differently each time, as one with a time stamp does, keeps
  /// its old contents.
  bool has_known_cause = false;
};

/// Runs them one after another. A file that comes out the same keeps its date, so nothing is built
/// for it. A command that fails is left for the build tool to report. Returns a file that changed.
fs::path rerun_scripts(const ScriptRerun& rerun, StepContext& context);

} // namespace pgo_build
