// How workloads see the builds of a plan.
#pragma once

#include "pgo_build/actions/prefix.hpp"
#include "pgo_build/actions/workload_commands.hpp"
#include "pgo_build/stages/plan.hpp"

namespace pgo_build {

/// A stage's build tree as it is.
Variant tree_variant(const Plan& plan, const std::string& stage, const Facts& facts);

/// The products of the prefix that `step` made from a stage's tree, with the helpers of that tree.
Variant prefix_variant(const Plan& plan, const std::string& stage, const std::string& step,
                       const Workload& workload, const Facts& facts);

/// Binds a workload for the step `id`.
BoundWorkload bind_workload(const Plan& plan, const std::string& id, const std::string& role,
                            const Workload& workload, Variant variant);

/// The files and folders of a `profile` workload.
Paths stored_paths(const Plan& plan, const Workload& workload);

/// Those of `names` that are programs or shared libraries; all of them in a dry run.
Strings loadable_targets(const Strings& names, const Variant& variant);

} // namespace pgo_build
