#include "pgo_build/recipe/recipe.hpp"

#include "pgo_build/build/install.hpp"
#include "pgo_build/build/remote.hpp"
#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/pgo/export.hpp"
#include "pgo_build/pgo/planner.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/plan/validate.hpp"
#include "pgo_build/project/llvm/llvm_project.hpp"
#include "pgo_build/project/llvm/stage1.hpp"
#include "pgo_build/project/plain_project.hpp"
#include "pgo_build/project/program_links.hpp"
#include "pgo_build/ship/bolt_check.hpp"
#include "pgo_build/ship/shipping.hpp"

namespace pgo_build {
namespace {

Candidate plan_optimized(Plan& plan, const Settings& settings, const BoltPlanner& bolt) {
  Stage stage{.spec = {.name = "optimized", .lto = settings.lto, .installs = true}};
  use_profile(plan, settings, stage);
  stage.completions.emplace_back([&plan](StageSpec& spec, const Results&) {
    spec.flags.add(native_archive_flags(plan.tools.compiler));
  });
  if (settings.for_bolt)
    bolt.prepare(stage);
  const LinkChecks check_links = plan_program_links(plan, stage);
  const Tree tree = add_stage(plan, stage);
  StepIds audit = check_links(tree);
  if (settings.profile && plan.request.pgo.is_reviewed)
    audit.push_back(plan_audit(plan, tree, *settings.profile));
  return {settings.profile ? "pgo" : "plain", settings, tree,
          add_install(plan, "final.install", tree, audit)};
}

} // namespace

Tools find_tools(const Request& request, const LlvmOptions& llvm) {
  Tools tools = find_build_tools(request);
  if (request.pipeline.kind == ProjectKind::Llvm)
    find_llvm_compilers(request, llvm, tools);
  else
    tools.compiler = find_compiler(request, tools, StageKind::Optimized, what_needs_clang(request));
  if (!tools.host)
    tools.profile_reader = tools.compiler;
  find_pgo_tools(request, tools);
  check_compile_tools(request, tools);
  find_remote_tools(request, tools);
  find_bolt_tools(request, tools);
  find_shipping_tools(request, tools);
  return tools;
}

std::unique_ptr<Plan> begin_plan(Request request, const LlvmOptions& llvm) {
  validate(request);
  Tools tools = find_tools(request, llvm);
  if (request.pipeline.kind == ProjectKind::Llvm)
    request.pipeline.lto = llvm_lto(request, tools);
  return std::make_unique<Plan>(
      std::move(request), std::move(tools), [&](const Request& asked, const Tools& found) {
        return asked.pipeline.kind == ProjectKind::Llvm ? make_llvm_project(asked, found, llvm)
                                                        : make_plain_project(asked, found);
      });
}

std::optional<Profile> plan_up_to_profile(Plan& plan) {
  // A bad stored profile should stop the run before the compiler is built, if anything can read it.
  std::optional<Training> training;
  if (plan.tools.profile_reader)
    training = plan_stored_profiles(plan);
  plan.compiler_tree = plan.project->plan_compiler(plan);
  return plan_profile(plan, training ? *training : plan_stored_profiles(plan));
}

void plan_choice(Plan& plan, std::vector<Candidate> candidates) {
  std::optional<Measurement> measurement;
  if (!plan.request.pipeline.benchmark.empty()) {
    candidates.insert(candidates.begin(), plan.baseline
                                              ? *plan.baseline
                                              : plan_baseline(plan, candidates.front().tree));
    measurement = plan_measurement(plan, candidates);
  }
  report_candidates(plan, candidates, measurement);
  plan_shipping(plan, candidates, measurement);
  plan_export(plan, candidates.back().settings.profile, candidates.back().tree);
}

std::vector<Candidate> plan_candidates(Plan& plan) {
  BoltPlanner bolt(plan);
  const std::optional<Profile> profile = plan_up_to_profile(plan);
  if (!plan.request.optimized_build) {
    plan_export(plan, profile);
    return {};
  }
  const Pipeline& pipeline = plan.request.pipeline;
  const Settings settings{.profile = profile,
                          .lto = pipeline.lto,
                          .partial_training = pipeline.partial_training,
                          .for_bolt = bolt.is_on()};
  Candidate optimized = plan_optimized(plan, settings, bolt);
  optimized.is_fallback = !profile;
  plan.closing_lines.emplace_back(
      optimized.tree.build,
      "Final build directory: " + plan.build_system().build_folder(optimized.tree.path).string());
  if (!bolt.is_on())
    return {optimized};
  return {optimized, add_bolt_check(plan, optimized, bolt.plan(optimized))};
}

std::unique_ptr<Plan> make_plan(Request request, const LlvmOptions& llvm) {
  std::unique_ptr<Plan> plan = begin_plan(std::move(request), llvm);
  if (const std::vector<Candidate> candidates = plan_candidates(*plan); !candidates.empty())
    plan_choice(*plan, candidates);
  return plan;
}

} // namespace pgo_build
