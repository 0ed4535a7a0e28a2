// Finds out why a workload failed, by repeating it on other builds of the program.
#pragma once

#include "pgo_build/workload/sandbox.hpp"

namespace pgo_build {

/// A build that lacks one thing which the failed one had.
struct Control {
  std::string name; ///< Completes "repeating it on ...".
  Variant tree;
  Prefix prefix;          ///< Without a root, the tree's own files run.
  bool from_tree = false; ///< As for `Sandbox::bind`.
};

/// Runs beside the failed attempt, whose folders stay as evidence, and leaves nothing behind.
bool passes_on(const Control& control, const Plan& plan, const BoundWorkload& failed,
               StepContext& context, Recorder& recorder);
bool passes_on(const Control& control, const Plan& plan, const BoundWorkload& failed,
               StepContext& context);

} // namespace pgo_build
