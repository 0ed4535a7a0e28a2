#include "pgo_build/workload/variants.hpp"

#include "pgo_build/pipeline/placeholders.hpp"

#include <algorithm>

namespace pgo_build {

bool reaches_into_the_tree(const Plan& plan, const Workload& workload) {
  const WorkloadUses uses = uses_of(workload);
  const auto is_helper = [&](const std::string& name) {
    return !contains(plan.project->products(), name);
  };
  return uses.tree || uses.link_flags || (uses.bin && !plan.request.pipeline.helpers.empty()) ||
         std::ranges::any_of(uses.targets, is_helper);
}

Variant tree_variant(const Plan& plan, const Tree& tree, const Results& results) {
  Variant variant{.tree = tree.path, .built = results[tree.build], .replay_tree = tree.path};
  for (const auto& [name, target] : variant.built.targets)
    variant.files[name] = target.file;
  if (!results.is_dry_run())
    return variant;
  const Pipeline& pipeline = plan.request.pipeline;
  Strings names = plan.project->products();
  append(names, pipeline.helpers);
  for (const auto& [stage, settings] : pipeline.stages)
    append(names, settings.targets);
  for (const std::string& name : names)
    variant.files[name] = "<the file of " + name + " in " + tree.name + ">";
  for (const auto& [name, file] : plan.project->traits().known_files)
    variant.files[name] = tree.path / file;
  return variant;
}

Variant prefix_variant(const Plan& plan, const Tree& tree, const StepRef<Prefix>& step,
                       const Workload& workload, const Results& results) {
  Variant variant = tree_variant(plan, tree, results);
  results[step].stand_in(variant, reaches_into_the_tree(plan, workload));
  if (results.is_dry_run() && !plan.project->traits().runs_from_prefix)
    for (const std::string& name : plan.project->products())
      variant.files[name] = "<the file of " + name + " from " + step.name + ">";
  return variant;
}

Strings loadable_targets(const Strings& names, const BuiltTree& built) {
  Strings loadable = names;
  if (!built.revision.empty())
    std::erase_if(loadable, [&](const std::string& name) {
      return !built.targets.contains(name) || !built.targets.at(name).is_loadable();
    });
  return loadable;
}

} // namespace pgo_build
