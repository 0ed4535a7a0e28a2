// --pgo cs: the counters of --pgo ir, and a second round of them after inlining.
#include "pgo_build/pgo/clang_counters.hpp"
#include "pgo_build/pgo/planner.hpp"

namespace pgo_build {
namespace {

Profile collect_two_rounds(Plan& plan, const Training& training) {
  const SupportObject runtime = add_counter_runtime(plan);
  const Tree first =
      add_stage(plan, counting_stage(plan, training_stage_spec(plan), Counters::Plain, runtime));
  const Profile early = add_training_round(plan, training,
                                           {.tree = first,
                                            .recorder = clang_counter_recorder(plan),
                                            .early_merge = "profile.first_round"});

  // The second round counts what is left after inlining, so it is built as the last stage will be.
  const Pipeline& pipeline = plan.request.pipeline;
  Stage stage = counting_stage(
      plan, {.name = "cs_instrumented", .kind = StageKind::Instrumented, .lto = pipeline.lto},
      Counters::ContextSensitive, runtime);
  use_profile(
      plan, {.profile = early, .lto = pipeline.lto, .partial_training = pipeline.partial_training},
      stage);
  Profile profile = add_training_round(plan, training,
                                       {.tree = add_stage(plan, stage),
                                        .recorder = clang_counter_recorder(plan),
                                        .rules = {.first_round = early},
                                        .step_prefix = "cs_train."});
  profile.tells_what_ran = true;
  profile.may_be_context_sensitive = true;
  return profile;
}

} // namespace

PgoScheme context_sensitive_scheme() {
  PgoScheme scheme = clang_counter_scheme();
  scheme.name = "cs";
  scheme.collect = collect_two_rounds;
  return scheme;
}

} // namespace pgo_build
