#include "pgo_build/pgo/planner.hpp"

#include "pgo_build/pgo/import.hpp"
#include "pgo_build/pgo/review.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pgo/stored.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

Profile train_profile(Plan& plan, const Training& training) {
  if (training.workloads.empty())
    throw bad_input("there is no workload to train PGO with",
                    "add --train CMD, or a workload to \"train\", or --use-profile FILE");
  Profile profile = std::ranges::all_of(training.workloads, is_stored)
                        ? add_training_round(plan, training, {})
                        : scheme_for(plan).collect(plan, training);
  if (plan.request.pgo.profile_output.empty())
    plan.will_write(plan.layout.default_profile());
  return profile;
}

} // namespace

void find_pgo_tools(const Request& request, Tools& tools) {
  check_stored_profile_flags(request);
  if (!request.uses_pgo())
    return;
  scheme_for(request.pipeline.pgo, tools.compiler).check(request, tools);
  if (tools.compiler.is_clang())
    tools.need_tool(request, tools.compiler.profdata, "llvm-profdata", "llvm");
}

Training plan_stored_profiles(Plan& plan) {
  Training training;
  if (plan.request.pgo.retrain_below && plan.project->training().empty())
    throw bad_input("--retrain-below has no workload to train with",
                    "add --train CMD, or a workload to \"train\"");
  report_stored_profile(plan);
  if (const fs::path& given = plan.request.pgo.use_profile; !given.empty()) {
    const fs::path file = plan.layout.result(load_step);
    training.given = Profile{add_import(plan, load_step, "--use-profile", {given}, file), file};
    if (plan.request.pgo.retrain_below)
      plan.retrain_if_failed.push_back(training.given->step);
  }
  if (plan.request.trains_pgo())
    training.workloads = plan.project->training();
  std::erase_if(training.workloads,
                [](const Workload& workload) { return workload.only == TrainOnly::Bolt; });
  for (const Workload& workload : training.workloads)
    if (const std::string id = TrainingRound().step_prefix + workload.name; is_stored(workload))
      training.imports[workload.name] =
          add_import(plan, id, title_of(Role::Training, workload), stored_paths(plan, workload),
                     plan.layout.result(id) / workload_profile_name);
  return training;
}

std::optional<Profile> plan_profile(Plan& plan, const Training& training) {
  if (!plan.request.uses_pgo())
    return std::nullopt;
  Profile profile = training.given ? *training.given : train_profile(plan, training);
  if ((training.given || !training.imports.empty()) &&
      scheme_for(plan).profile_kind == "instrumentation")
    profile.may_be_context_sensitive = true;
  const fs::path published = published_profile(plan);
  plan.closing_lines.emplace_back(profile.step, "Final profile: " + published.string());
  plan.reporters.emplace_back(
      [step = profile.step, published](RunReport& report, const Results& results) {
        if (!results.has(step))
          return;
        report.profile = published;
        report.hottest = results[step].hottest;
      });
  return profile;
}

void use_profile(const Plan& plan, const Settings& settings, Stage& stage) {
  if (!settings.profile)
    return;
  stage.profile = settings.profile;
  stage.profile_holds_paths = scheme_for(plan).profile_kind == "instrumentation";
  stage.completions.emplace_back([&plan, settings](StageSpec& spec, const Results& results) {
    const fs::path copy = stage_profile(plan, spec.name, *settings.profile, results);
    scheme_for(plan).apply(plan, settings, spec, copy);
    if (settings.profile->may_be_context_sensitive &&
        plan.project->lto_under(settings.lto) == LtoMode::Thin)
      spec.flags.add(lto_cache_key_flags(copy.stem()));
  });
}

StepId plan_audit(Plan& plan, const Tree& tree, const Profile& profile) {
  const Step step{
      tree.name + ".audit", plan.with_compiler({tree.configure, tree.build}), {profile.step}};
  StepRef<Applied> audit = scheme_for(plan).audit(plan, step, tree, profile);
  plan.reporters.emplace_back([audit](RunReport& report, const Results& results) {
    if (!results.has(audit))
      return;
    report.profile_applied = results[audit].applied;
    report.lost = results[audit].lost;
  });
  plan_uninstrumented(plan, tree);
  StepId last = add_applied_gates(plan, tree, audit);
  plan_reach(plan, tree, last);
  return last;
}

} // namespace pgo_build
