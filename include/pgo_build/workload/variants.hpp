// How workloads see the builds of a plan.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// A stage's build tree as it is. It reads the result of the tree's build.
Variant tree_variant(const Plan& plan, const Tree& tree, const Results& results);

/// The products of a prefix that was made from `tree`, with the helpers of that tree.
Variant prefix_variant(const Plan& plan, const Tree& tree, const StepRef<Prefix>& step,
                       const Workload& workload, const Results& results);

/// True if the workload may use the build tree, and not only the products by their own paths.
bool reaches_into_the_tree(const Plan& plan, const Workload& workload);

/// Those of `names` that are programs or shared libraries; all of them in a dry run.
Strings loadable_targets(const Strings& names, const BuiltTree& built);

} // namespace pgo_build
