// What all ways to do PGO share: stored profiles, training and the merge.
#include "pgo_build/actions/train.hpp"
#include "pgo_build/stages/pgo_scheme.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* load_step = "profile.load";

std::vector<Workload> pgo_workloads(const Plan& plan) {
  std::vector<Workload> workloads = plan.project->training();
  std::erase_if(workloads,
                [](const Workload& workload) { return workload.only == TrainOnly::Bolt; });
  return workloads;
}

void add_import(Plan& plan, const std::string& id, Import import) {
  import.kind = scheme_for(plan).profile_kind;
  import.toolchain = plan.tools.profile_reader.value_or(plan.tools.compiler);
  plan.graph.add(Step{.id = id,
                      .needs = plan.tools.profile_reader ? Strings() : plan.with_compiler(),
                      .make = [import](const Facts&) { return make_action(import); }});
  plan.quick_checks.push_back(id);
}

void add_imports(Plan& plan) {
  const Request& request = plan.request;
  if (!request.use_profile.empty())
    add_import(plan, load_step,
               {.title = "--use-profile",
                .paths = {request.use_profile},
                .output = merged_profile(plan, load_step)});
  for (const Workload& workload :
       request.trains_pgo() ? pgo_workloads(plan) : std::vector<Workload>()) {
    if (!std::holds_alternative<ProfileWork>(workload.work))
      continue;
    const std::string id = "train." + workload.name;
    add_import(plan, id,
               {.title = fmt::format("training workload \"{}\"", workload.name),
                .paths = stored_paths(plan, workload),
                .output = plan.layout.result(id) / workload_profile_name});
  }
}

Merge merge_for(const Plan& plan, const TrainingRound& round,
                const std::vector<Workload>& workloads, const Facts& facts) {
  Merge merge{.toolchain = plan.tools.compiler,
              .all_must_run = plan.project->is_toolchain(),
              .output = merged_profile(plan, round.merge_step)};
  if (round.merge_step == "profile.merge")
    merge.published = plan.published_profile();
  if (!round.first_round.empty())
    merge.first_round = merged_profile(plan, round.first_round);
  else if (plan.graph.has(round.stage + ".build"))
    merge.products =
        loadable_targets(plan.project->products(), tree_variant(plan, round.stage, facts));
  for (const Workload& workload : workloads) {
    const std::string id = round.step_prefix + workload.name;
    const Json& found = facts.of(id);
    if (found.contains("empty"))
      continue;
    merge.profiles.push_back(
        {workload.name, workload.weight, plan.layout.result(id) / workload_profile_name, {}});
    if (found.contains("ran"))
      merge.profiles.back().ran = found["ran"].get<Strings>();
  }
  if (round.adjust_merge)
    round.adjust_merge(merge, facts);
  return merge;
}

bool runs_something(const Workload& workload) {
  return !std::holds_alternative<ProfileWork>(workload.work);
}

} // namespace

PgoScheme scheme_for(const Plan& plan) {
  switch (plan.request.pipeline.pgo) {
  case PgoMode::Sample:
    return sample_scheme();
  case PgoMode::Contextual:
    return contextual_scheme();
  default:
    return plan.tools.compiler.is_clang() ? clang_counter_scheme() : gcc_scheme();
  }
}

void add_training_step(Plan& plan, Step step, const Workload& workload,
                       const std::function<Variant(const Facts&)>& variant,
                       const std::function<std::unique_ptr<Recorder>(const BoundWorkload&,
                                                                     const fs::path&)>& recorder) {
  step.make = [&plan, id = step.id, workload, variant, recorder](const Facts& facts) {
    BoundWorkload bound = bind_workload(plan, id, "training workload", workload, variant(facts));
    std::shared_ptr<Recorder> chosen = recorder(bound, plan.layout.raw(id));
    return make_action(Train{.bound = std::move(bound),
                             .recorder = std::move(chosen),
                             .raw = plan.layout.raw(id),
                             .output = plan.layout.result(id)});
  };
  if (std::holds_alternative<BuildWork>(workload.work)) {
    plan.will_write(plan.layout.training_tree());
    plan.graph.add(Disposable{{}, {plan.layout.training_tree()}});
    step.needs = plan.with_compiler(step.needs);
  }
  plan.graph.add(std::move(step));
}

void add_training_round(Plan& plan, const TrainingRound& round) {
  std::vector<Workload> workloads = pgo_workloads(plan);
  Strings needs;
  if (!round.first_round.empty()) {
    std::erase_if(workloads, std::not_fn(runs_something));
    needs.push_back(round.first_round);
  }
  for (const Workload& workload : workloads) {
    needs.push_back(round.step_prefix + workload.name);
    if (runs_something(workload))
      add_training_step(
          plan, {.id = needs.back(), .needs = {round.stage + ".build"}}, workload,
          [&plan, stage = round.stage](const Facts& facts) {
            return tree_variant(plan, stage, facts);
          },
          round.recorder);
  }
  plan.graph.add(Step{.id = round.merge_step,
                      .needs = plan.with_compiler(needs),
                      .make = [&plan, round, workloads](const Facts& facts) {
                        return make_action(merge_for(plan, round, workloads, facts));
                      }});
}

void plan_stored_profiles(Plan& plan) {
  if (plan.tools.profile_reader || !plan.tools.builds_stage1)
    add_imports(plan);
}

void plan_pgo(Plan& plan) {
  if (!plan.tools.profile_reader && plan.tools.builds_stage1)
    add_imports(plan);
  if (!plan.request.use_profile.empty())
    plan.profile_step = load_step;
  if (!plan.request.trains_pgo())
    return;
  const std::vector<Workload> workloads = pgo_workloads(plan);
  if (workloads.empty())
    throw bad_input("there is no workload to train PGO with",
                    "add --train CMD, or a workload to \"train\", or --use-profile FILE");
  if (std::ranges::any_of(workloads, runs_something))
    scheme_for(plan).collect(plan);
  else
    add_training_round(plan, {});
  plan.profile_step = "profile.merge";
  if (plan.request.profile_output.empty())
    plan.will_write(plan.layout.default_profile());
}

} // namespace pgo_build
