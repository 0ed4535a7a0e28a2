// The optimized stage, the audit of its use of the profile, and its install.
#include "pgo_build/stages/pgo_scheme.hpp"

namespace pgo_build {

void plan_optimized(Plan& plan) {
  const PgoScheme scheme = scheme_for(plan);
  const bool preflight_first = plan.graph.has("bolt.preflight");
  add_stage(plan, {.spec = {.name = "optimized",
                            .settings = "optimized",
                            .lto = plan.request.pipeline.lto,
                            .installs = true},
                   .after = preflight_first ? Strings{"bolt.preflight"} : Strings(),
                   .profile_step = plan.profile_step,
                   .complete =
                       [&plan, scheme, preflight_first](StageSpec& spec, const fs::path& profile,
                                                        const Facts& facts) {
                         if (!profile.empty())
                           scheme.apply(plan, spec, profile);
                         spec.flags.add(native_archive_flags(plan.tools.compiler));
                         const bool refused =
                             preflight_first && facts.real && !facts.has("bolt.preflight");
                         if (plan.tools.bolt_mode != BoltMode::Off && !refused)
                           spec.flags.add(
                               bolt_input_flags(plan.tools.compiler, plan.project->is_toolchain()));
                       },
                   .profile_holds_paths = scheme.profile_kind == "instrumentation"});
  Strings audit;
  if (!plan.profile_step.empty() && scheme.audit != nullptr) {
    audit.emplace_back("optimized.audit");
    plan.graph.add(Step{.id = audit[0],
                        .needs = plan.with_compiler({"optimized.configure", "optimized.build"}),
                        .make = [&plan, scheme](const Facts& facts) {
                          return scheme.audit(
                              plan, stage_profile(plan, "optimized", plan.profile_step, facts),
                              facts);
                        }});
  }
  add_install(plan, "final.install", "optimized", audit);
}

} // namespace pgo_build
