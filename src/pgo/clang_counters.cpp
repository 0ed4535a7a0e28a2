#include "pgo_build/pgo/clang_counters.hpp"

namespace pgo_build {
namespace {

void use_counters(const Plan& plan, const Settings& settings, StageSpec& spec,
                  const fs::path& profile) {
  spec.counter_profile = profile;
  CounterOptions options = counter_options(plan, settings.partial_training);
  // A stage with counters of its own has the same option already, and clang refuses it twice.
  options.continuous = options.continuous && spec.counters == Counters::None;
  spec.flags.add(profile_tuning_flags(plan.tools.compiler, options));
}

Profile collect_clang_counters(Plan& plan, const Training& training) {
  const Tree tree = add_stage(plan, counting_stage(plan, training_stage_spec(plan), Counters::Plain,
                                                   add_counter_runtime(plan)));
  Profile profile = add_training_round(plan, training, {tree, clang_counter_recorder(plan)});
  profile.tells_what_ran = true;
  return profile;
}

void check_counters(const Request& request, Tools& tools) {
  need_runtime(request, tools, "profile");
}

} // namespace

PgoScheme clang_counter_scheme() {
  return {.name = default_pgo,
          .profile_kind = "instrumentation",
          .counts_blocks = true,
          .check = check_counters,
          .collect = collect_clang_counters,
          .apply = use_counters,
          .audit = add_counter_audit};
}

} // namespace pgo_build
