// Shipping: choose a variant, strip, verify, check, publish, package.
#include "pgo_build/actions/ship.hpp"
#include "pgo_build/actions/check.hpp"
#include "pgo_build/actions/package.hpp"
#include "pgo_build/stages/variants.hpp"

namespace pgo_build {
namespace {

constexpr const char* prepare_step = "final.prepare";

/// Every variant that could be shipped, each with the step that makes its prefix.
std::vector<std::pair<std::string, std::string>> shippable_variants(const Plan& plan) {
  auto variants = optimized_variants(plan);
  if (plan.request.ship_best)
    variants.insert(variants.begin(), {"baseline", "baseline.install"});
  return variants;
}

Prepare prepare_for(const Plan& plan, const Facts& facts) {
  const std::string chosen = facts.of("measure.compare").value("chosen", "");
  Prepare prepare{.root = plan.layout.prefix("candidate"), .llvm_strip = plan.tools.llvm_strip};
  for (const auto& [name, step] : shippable_variants(plan)) {
    if (facts.has(step) && (chosen.empty() || name == chosen)) {
      prepare.variant = name;
      prepare.from = Prefix::from(facts.of(step));
    }
  }
  return prepare;
}

Prefix candidate(const Plan& plan, const Facts& facts) {
  Prefix prefix = Prefix::from(facts.of(prepare_step));
  prefix.root = plan.layout.prefix("candidate");
  return prefix;
}

Verify verify_for(const Plan& plan, const std::string& id, const Facts& facts) {
  return {candidate(plan, facts), plan.layout.out, plan.project->is_toolchain(),
          plan.layout.work(id)};
}

std::string shipped_stage(const Facts& facts) {
  return facts.of(prepare_step).value("variant", "") == "baseline" ? "baseline" : "optimized";
}

/// How the archive's contents were made. It names no folder of this machine.
Json manifest_for(const Plan& plan, const Facts& facts) {
  const Pipeline& pipeline = plan.request.pipeline;
  const Json& configured = facts.of(shipped_stage(facts) + ".configure");
  Strings flags;
  for (std::string arg : configured.value("arguments", Strings())) {
    if (!arg.starts_with("-D") || contains(arg, "LINK_JOBS="))
      continue;
    arg = replace_all(arg, plan.layout.out.string(), "${out}");
    flags.push_back(replace_all(arg, plan.request.source.string(), "${source}"));
  }
  // With --ship best, the variant may be from before BOLT or before PGO.
  const std::string variant = facts.of(prepare_step).value("variant", "");
  const bool optimized = variant != "baseline";
  const bool bolted = variant == "bolt";
  const Json& profile = facts.of(plan.profile_step);
  return {{"version", 1},
          {"variant", variant},
          {"compiler",
           {{"name", plan.tools.compiler.name()}, {"hash", configured.value("compiler", "")}}},
          {"pgo", to_string(optimized ? pipeline.pgo : PgoMode::None)},
          {"lto", to_string(optimized ? pipeline.lto : LtoMode::Project)},
          {"stripped", plan.request.strip},
          {"flags", flags},
          {"bolt_flags", bolted ? facts.of("bolt.optimize").value("args", Strings()) : Strings()},
          {"profile_hashes",
           {{"pgo", optimized && profile.contains("hash") ? profile["hash"] : Json()},
            {"bolt", bolted ? facts.of("bolt.merge").value("hashes", Json()) : Json::object()}}}};
}

} // namespace

void plan_shipping(Plan& plan) {
  Step prepare{.id = prepare_step, .make = [&plan](const Facts& facts) {
                 return make_action(prepare_for(plan, facts));
               }};
  for (const auto& [name, step] : shippable_variants(plan))
    prepare.needs.push_back(step);
  if (is_within(plan.tools.llvm_strip, plan.layout.out))
    prepare.needs = plan.with_compiler(prepare.needs);
  if (plan.graph.has("measure.compare"))
    prepare.after.emplace_back(plan.graph.has("measure.gate") ? "measure.gate" : "measure.compare");
  plan.graph.add(std::move(prepare));
  plan.graph.add(Disposable{{prepare_step}, {plan.layout.prefix("candidate")}});

  Strings gates{"final.verify"};
  plan.graph.add(Step{.id = gates[0], .needs = {prepare_step}, .make = [&plan](const Facts& facts) {
                        return make_action(verify_for(plan, "final.verify", facts));
                      }});
  for (const Workload& workload : plan.request.pipeline.check) {
    const std::string id = gates.emplace_back("check." + workload.name);
    Step check{.id = id, .needs = {prepare_step, "optimized.build"}, .after = {gates[0]}};
    if (plan.request.ship_best)
      check.needs.emplace_back("baseline.build");
    check.make = [&plan, &workload, id](const Facts& facts) {
      return make_action(Check{bind_workload(
          plan, id, "check", workload,
          prefix_variant(plan, shipped_stage(facts), prepare_step, workload, facts))});
    };
    plan.graph.add(std::move(check));
  }

  plan.graph.add(Step{.id = "final.publish",
                      .needs = {prepare_step},
                      .make =
                          [&plan](const Facts& facts) {
                            return make_action(Publish{candidate(plan, facts),
                                                       plan.layout.final_folder(),
                                                       plan.layout.publishing()});
                          },
                      .after = gates});
  plan.will_write(plan.layout.final_folder());
  if (!plan.request.package.empty())
    plan.graph.add(Step{.id = "final.package",
                        .needs = {prepare_step},
                        .make =
                            [&plan](const Facts& facts) {
                              return make_action(Package{
                                  verify_for(plan, "final.package", facts), plan.request.package,
                                  manifest_for(plan, facts), plan.request.source});
                            },
                        .after = {"final.publish"}});
}

} // namespace pgo_build
