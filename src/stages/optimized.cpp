// The optimized stage, the audit of its use of the profile, and its install.
#include "pgo_build/stages/pgo_scheme.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

bool may_be_context_sensitive(const Plan& plan) {
  const Pipeline& pipeline = plan.request.pipeline;
  const auto is_stored = [](const Workload& workload) {
    return std::holds_alternative<ProfileWork>(workload.work);
  };
  return pipeline.pgo == PgoMode::Cs ||
         (pipeline.pgo == PgoMode::Ir &&
          (!plan.request.use_profile.empty() || std::ranges::any_of(pipeline.train, is_stored)));
}

void complete_optimized(const Plan& plan, StageSpec& spec, const fs::path& profile, bool for_bolt) {
  const Toolchain& compiler = plan.tools.compiler;
  if (!profile.empty())
    scheme_for(plan).apply(plan, spec, profile);
  if (compiler.is_clang() && plan.project->final_lto() == "thin" && may_be_context_sensitive(plan))
    spec.flags.add(lto_cache_key_flags(profile.stem()));
  spec.flags.add(native_archive_flags(compiler));
  if (for_bolt)
    spec.flags.add(bolt_input_flags(compiler, plan.project->is_toolchain()));
}

/// Build tools do not track an object that link flags name. With the source's hash in its name, an
/// edit changes those flags, and costs a relink alone.
fs::path add_heap_object(Plan& plan, const std::string& id) {
  const std::string name = "huge_page_heap.c";
  return add_support_object(plan, id, name,
                            "-" + hash_text(embedded_files().at("caches/" + name)).substr(0, 8));
}

} // namespace

void plan_optimized(Plan& plan) {
  const PgoScheme scheme = scheme_for(plan);
  const bool preflight_first = plan.graph.has("bolt.preflight");
  fs::path heap_object;
  Strings needs;
  if (plan.project->is_toolchain() && !plan.request.plain_link)
    heap_object = add_heap_object(plan, needs.emplace_back("optimized.heap"));
  add_stage(
      plan,
      {.spec = {.name = "optimized",
                .settings = "optimized",
                .lto = plan.request.pipeline.lto,
                .installs = true,
                .heap_object = heap_object},
       .needs = needs,
       .after = preflight_first ? Strings{"bolt.preflight"} : Strings(),
       .profile_step = plan.profile_step,
       .complete =
           [&plan, preflight_first](StageSpec& spec, const fs::path& profile, const Facts& facts) {
             const bool refused = preflight_first && facts.real && !facts.has("bolt.preflight");
             complete_optimized(plan, spec, profile,
                                plan.tools.bolt_mode != BoltMode::Off && !refused);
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
