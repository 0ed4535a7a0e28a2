#include "pgo_build/workload/sandbox.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/workload/variants.hpp"

namespace pgo_build {

namespace {

/// A toolchain's tree is laid out like its prefix, and far more ships than the products.
void swap_namesakes(const Prefix& prefix, const fs::path& copy, Variant& tree) {
  for (const fs::path& file : files_under(prefix.root))
    if (const fs::path name = file.lexically_relative(prefix.root);
        is_elf(file) && read_elf(file).loadable && is_elf(tree.tree / name))
      tree.swaps[tree.tree / name] = copy / name;
}

} // namespace

void CopyRun::make_copy(StepContext& context) const {
  if (!original.root.empty())
    original.copy_to(copy, context);
}

void CopyRun::clean_up(const OutFolder& out) const {
  if (!original.root.empty())
    out.discard(copy);
  bound.clean_up(out);
}

WorkloadResult CopyRun::run(StepContext& context) const {
  Recorder none;
  return run(context, none);
}

WorkloadResult CopyRun::run(StepContext& context, Recorder& recorder, Output output) const {
  make_copy(context);
  WorkloadResult result = run_workload(bound, recorder, context, output);
  if (!result.failure)
    clean_up(context.out());
  return result;
}

RunOnce CopyRun::once(StepContext& context) const {
  return [copy = *this, &context](Recorder& recorder, Output output) {
    return copy.run(context, recorder, output);
  };
}

void CopyRun::describe(Inputs& inputs) const {
  BoundWorkload at_any_width = bound;
  at_any_width.tool.jobs = "N";
  std::string text = bound.workload.expect.value_or("") + show_same_output(bound.workload);
  for (const WorkloadCommand& step : at_any_width.commands())
    text += "\n" + step.command.to_shell();
  inputs.digest(bound.title(), hash_text(text));
}

CopyRun Sandbox::bind(Role role, const Workload& workload, Variant tree, const Prefix& prefix,
                      bool from_tree) const {
  Prefix copy = prefix;
  copy.root = plan.layout.raw(step);
  const auto own_files = tree.files;
  copy.stand_in(tree, from_tree || reaches_into_the_tree(plan, workload));
  if (!tree.swaps.empty() && !prefix.root.empty() && plan.project->traits().runs_from_prefix)
    swap_namesakes(prefix, copy.root, tree);
  if (from_tree)
    tree.files = own_files;
  if (tree.built.revision.empty() && !plan.project->traits().runs_from_prefix) // A dry run.
    for (const std::string& name : plan.project->products())
      tree.files[name] = "<the file of " + name + " from final.prepare>";
  CopyRun run{bind_workload(plan, step, role, workload, std::move(tree)), prefix, copy.root};
  run.bound.build_tree = run.bound.scratch / "build";
  return run;
}

} // namespace pgo_build
