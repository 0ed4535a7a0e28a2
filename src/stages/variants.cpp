#include "pgo_build/stages/variants.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// True if the workload may reach a product through the build tree, not only by its own path.
bool reaches_into_the_tree(const Workload& workload, const Prefix& prefix) {
  const auto leads_there = [&](const std::string& placeholder) {
    return placeholder == "build" ||
           (placeholder.starts_with("target:") && !prefix.products.contains(placeholder.substr(7)));
  };
  return std::holds_alternative<CtestWork>(workload.work) ||
         std::ranges::any_of(placeholders_in(workload), leads_there);
}

} // namespace

Variant tree_variant(const Plan& plan, const std::string& stage, const Facts& facts) {
  Variant variant{.tree = plan.layout.tree(stage),
                  .built = BuiltTree::from(facts.of(stage + ".build")),
                  .replay_tree = plan.layout.tree(stage)};
  for (const auto& [name, target] : variant.built.targets)
    variant.files[name] = target.file;
  if (!facts.real) {
    const Pipeline& pipeline = plan.request.pipeline;
    Strings names = plan.project->products();
    append(names, pipeline.helpers);
    for (const auto& [name, settings] : pipeline.stages)
      append(names, settings.targets);
    for (const std::string& name : names)
      variant.files[name] = plan.project->is_toolchain() && (name == "clang" || name == "lld")
                                ? variant.tree / "bin" / name
                                : fs::path("<the file of " + name + " in " + stage + ">");
  }
  return variant;
}

Variant prefix_variant(const Plan& plan, const std::string& stage, const std::string& step,
                       const Workload& workload, const Facts& facts) {
  Variant variant = tree_variant(plan, stage, facts);
  const Prefix prefix = Prefix::from(facts.of(step));
  const bool swap = reaches_into_the_tree(workload, prefix);
  for (const auto& [name, path] : prefix.products) {
    if (swap && variant.built.targets.at(name).is_loadable())
      variant.swaps[variant.files[name]] = prefix.root / path;
    variant.files[name] = prefix.root / path;
  }
  if (!facts.real && !plan.project->is_toolchain())
    for (const std::string& name : plan.project->products())
      variant.files[name] = "<the file of " + name + " from " + step + ">";
  // A file that stands in for one of the tree has the search path of the prefix.
  if (swap)
    for (const fs::path& folder : prefix.library_folders)
      variant.library_path.push_back(prefix.root / folder);
  return variant;
}

BoundWorkload bind_workload(const Plan& plan, const std::string& id, const std::string& role,
                            const Workload& workload, Variant variant) {
  plan.project->complete(variant);
  const bool trains = role.starts_with("training");
  return {.role = role,
          .workload = workload,
          .variant = std::make_shared<const Variant>(std::move(variant)),
          .tool = plan.build_tool(),
          .source = plan.request.source,
          .scratch = plan.layout.work(id),
          .build_tree = trains ? plan.layout.training_tree() : plan.layout.work(id) / "build"};
}

Paths stored_paths(const Plan& plan, const Workload& workload) {
  const BoundWorkload bound = bind_workload(plan, workload.name, "training workload", workload,
                                            tree_variant(plan, "instrumented", Facts()));
  Paths paths;
  for (const std::string& path : std::get<ProfileWork>(workload.work).paths)
    paths.push_back(bound.path(path));
  return paths;
}

Strings loadable_targets(const Strings& names, const Variant& variant) {
  Strings loadable = names;
  if (!variant.built.revision.empty())
    std::erase_if(loadable, [&](const std::string& name) {
      return !variant.built.targets.contains(name) || !variant.built.targets.at(name).is_loadable();
    });
  return loadable;
}

} // namespace pgo_build
