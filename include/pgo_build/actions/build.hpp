// Asks ninja or make for a stage's targets.
#pragma once

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/engine/action.hpp"

namespace pgo_build {

/// Facts: a BuiltTree.
struct Build {
  BuildTool tool;
  fs::path tree;
  Strings targets;
  Environment env;
  bool for_install = false; ///< Also build what the project's install rules need.
};

std::unique_ptr<Action> make_action(Build settings);

/// Runs a build tool, and reports its counter as the step's progress.
RunOptions with_progress(StepContext& context);

} // namespace pgo_build
