#include "pgo_build/build/stage.hpp"

#include "pgo_build/build/build_system.hpp"

#include <algorithm>

namespace pgo_build {

Tree add_stage(Plan& plan, Stage stage) {
  const StageSpec& spec = stage.spec;
  Tree tree{spec.name, plan.layout.tree(spec.name), plan.project->targets(spec)};
  plan.will_build_in(tree.path);
  std::ranges::copy(plan.project->plan_inputs(plan, spec), std::back_inserter(stage.needs));
  const BuildSystem& system = plan.build_system();
  tree.configure = system.add_configure(plan, stage);
  const auto checks = spec.kind == StageKind::Stage1 ? decltype(plan.configure_checks)()
                                                     : std::exchange(plan.configure_checks, {});
  const auto add_checks = [&] {
    for (const auto& add_check : checks)
      plan.quick_checks.push_back(add_check(tree));
  };
  if (system.lists_targets_early())
    add_checks();
  tree.build = system.add_build(plan, tree, spec);
  if (!system.lists_targets_early())
    add_checks();
  Disposable folders{{tree.configure, tree.build}, {tree.path}};
  if (spec.kind == StageKind::Optimized)
    folders.folders.push_back(plan.layout.parse_cache());
  plan.graph.add(folders);
  return tree;
}

StageSpec training_stage_spec(const Plan& plan) {
  StageSpec spec{.name = "instrumented", .kind = StageKind::Instrumented};
  const auto needs_lto = [](const std::string& flag) {
    return flag == "-fwhole-program-vtables" || flag.starts_with("-fsanitize=cfi");
  };
  const Pipeline& pipeline = plan.request.pipeline;
  if (pipeline.lto == LtoMode::Off || std::ranges::any_of(pipeline.settings.cflags, needs_lto))
    spec.lto = pipeline.lto;
  return spec;
}

fs::path stage_profile(const Plan& plan, const std::string& stage, const Profile& profile,
                       const Results& results) {
  return plan.layout.result(configure_step_name(stage)) / (results[profile.step].hash + ".prof");
}

RunOptions with_progress(StepContext& context) {
  return {.on_line = [&context](std::string_view line) {
    if (const auto progress = parse_progress(line))
      context.progress(progress->done, progress->total);
  }};
}

} // namespace pgo_build
