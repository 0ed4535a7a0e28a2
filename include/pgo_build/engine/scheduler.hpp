// Runs a graph: ready steps side by side, current ones not at all.
#pragma once

#include "pgo_build/engine/graph.hpp"
#include "pgo_build/engine/out_folder.hpp"

namespace pgo_build {

struct Schedule {
  unsigned jobs = 1;
  std::string until; ///< Empty: every step.
  Strings rerun;     ///< Steps that run even if they are current.
  bool low_disk = false;
};

struct RunResult {
  std::vector<StepResult> steps; ///< In the graph's order.
  Results results = Results::of_a_run();
  std::optional<Error> error; ///< Of the first step that failed and was not optional.
  std::string failed_step;    ///< That step; empty if the error is of none.
};

/// After a failure or a signal no new step starts. Steps that are running finish after a failure.
RunResult run_graph(const Graph& graph, const Schedule& schedule, const OutFolder& out,
                    Observer& observer);

} // namespace pgo_build
