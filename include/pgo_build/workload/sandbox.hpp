// Runs workloads on throwaway copies of prefixes, so that nothing that they write can ship.
#pragma once

#include "pgo_build/workload/output_difference.hpp"

namespace pgo_build {

/// A workload, bound to the copy that it will get.
struct CopyRun {
  BoundWorkload bound;
  Prefix original; ///< Without a root: the workload uses its tree as it is.
  fs::path copy;

  void make_copy(StepContext& context) const;
  /// Deletes the copy, and the workload's folders.
  void clean_up(const OutFolder& out) const;
  /// Does those two around one run. After a failure the files stay, to repeat the command.
  [[nodiscard]] WorkloadResult run(StepContext& context) const;
  [[nodiscard]] WorkloadResult run(StepContext& context, Recorder& recorder,
                                   Output output = Output::Read) const;
  [[nodiscard]] RunOnce once(StepContext& context) const;
  /// Its commands and what it expects, in one input, since a step may have many workloads.
  void describe(Inputs& inputs) const;
};

/// The workloads of one step.
struct Sandbox {
  const Plan& plan;
  std::string step;

  /// `tree` lends its helpers and tests. With `from_tree`, the workload finds even the products at
  /// their places in that tree.
  [[nodiscard]] CopyRun bind(Role role, const Workload& workload, Variant tree,
                             const Prefix& prefix, bool from_tree = false) const;
};

} // namespace pgo_build
