// --pgo ir and --pgo cs with clang: counters in the IR, and a second round after inlining.
#include "pgo_build/actions/audit.hpp"
#include "pgo_build/actions/counter_recorder.hpp"
#include "pgo_build/stages/pgo_scheme.hpp"

namespace pgo_build {
namespace {

constexpr const char* runtime_step = "instrumented.runtime";

void use_counters(const Plan& plan, StageSpec& spec, const fs::path& profile) {
  spec.counter_profile = profile;
  CounterOptions options = plan.counter_options();
  // A stage with counters of its own has the same option already, and clang refuses it twice.
  options.continuous = options.continuous && spec.counters == Counters::None;
  spec.flags.add(profile_tuning_flags(plan.tools.compiler, options));
}

Stage counting_stage(const Plan& plan, StageSpec spec, Counters counters, const fs::path& runtime) {
  spec.counters = counters;
  spec.flags.add(counter_tuning_flags(plan.tools.compiler, plan.counter_options()));
  spec.flags.link.push_back(runtime);
  return {.spec = std::move(spec), .needs = {runtime_step}, .linked_objects = {runtime}};
}

void collect_clang_counters(Plan& plan) {
  const fs::path runtime = add_support_object(plan, runtime_step, "profile_runtime.c");
  TrainingRound round{.recorder = [&plan](const BoundWorkload& bound, const fs::path& raw) {
    ClangCounters counters{.title = bound.title(),
                           .raw = raw,
                           .llvm_profdata = plan.tools.compiler.profdata,
                           .targets = bound.variant->built.targets,
                           .continuous = plan.request.pipeline.continuous,
                           .all_values = !plan.project->is_toolchain()};
    if (plan.project->is_toolchain())
      for (const char* name : {"llvm-min-tblgen", "llvm-tblgen", "clang-tblgen"})
        counters.generators.push_back(bound.variant->tree / "bin" / name);
    return make_recorder(counters);
  }};
  add_stage(plan, counting_stage(plan, training_stage_spec(plan), Counters::Plain, runtime));
  if (plan.request.pipeline.pgo != PgoMode::Cs) {
    add_training_round(plan, round);
    return;
  }
  round.merge_step = "profile.first_round";
  add_training_round(plan, round);

  // The second round counts what is left after inlining, so it is built as the last stage will be.
  Stage second = counting_stage(
      plan,
      {.name = "cs_instrumented", .settings = "instrumented", .lto = plan.request.pipeline.lto},
      Counters::ContextSensitive, runtime);
  second.profile_step = round.merge_step;
  second.profile_holds_paths = true;
  second.complete = [&plan](StageSpec& spec, const fs::path& profile, const Facts&) {
    use_counters(plan, spec, profile);
  };
  add_stage(plan, second);
  add_training_round(plan, {.stage = second.spec.name,
                            .step_prefix = "cs_train.",
                            .first_round = round.merge_step,
                            .recorder = round.recorder});
}

std::unique_ptr<Action> audit_clang_counters(const Plan& plan, const fs::path& profile,
                                             const Facts& facts) {
  Strings targets = plan.project->targets({.name = "optimized", .settings = "optimized"});
  append_new(targets, BuiltTree::from(facts.of("optimized.build")).install.targets);
  return make_action(
      Audit{.tree = plan.layout.tree("optimized"),
            .targets = targets,
            .profile = profile,
            .llvm_profdata = plan.tools.compiler.profdata,
            .front_end = facts.of(plan.profile_step).value("flavor", "") == "front-end"});
}

} // namespace

PgoScheme clang_counter_scheme() {
  return {"instrumentation", collect_clang_counters, use_counters, audit_clang_counters};
}

} // namespace pgo_build
