// The baseline, the benchmarks, and the comparison of the variants.
#include "pgo_build/actions/benchmark.hpp"
#include "pgo_build/actions/compare.hpp"
#include "pgo_build/stages/stage.hpp"
#include "pgo_build/stages/variants.hpp"

namespace pgo_build {
namespace {

/// The variants that were built and are worth timing, each with the step that made its prefix.
std::vector<std::pair<std::string, std::string>> timed_variants(const Plan& plan,
                                                                const Facts& facts) {
  auto variants = optimized_variants(plan);
  std::erase_if(variants,
                [&](const auto& variant) { return facts.real && !facts.has(variant.second); });
  if (variants.size() > 1 && variants[0].first == "plain")
    variants.erase(variants.begin());
  return variants;
}

Benchmark benchmark_for(const Plan& plan, const Workload& workload, const Facts& facts) {
  const auto count = static_cast<double>(plan.request.pipeline.benchmark.size());
  Benchmark benchmark{.budget = Seconds(plan.request.benchmark_seconds / count)};
  const auto add = [&](const std::string& name, Variant variant) {
    variant.replay_tree = plan.layout.tree("optimized"); // Every compiler gets the same commands.
    benchmark.variants.emplace(name, bind_workload(plan, "benchmark." + workload.name, "benchmark",
                                                   workload, std::move(variant)));
  };
  add("baseline", tree_variant(plan, baseline_stage(plan), facts));
  for (const auto& [name, step] : timed_variants(plan, facts))
    add(name, name == "bolt" ? prefix_variant(plan, "optimized", step, workload, facts)
                             : tree_variant(plan, "optimized", facts));
  return benchmark;
}

Compare compare_for(const Plan& plan, const Facts& facts) {
  Compare compare{.variants = {"baseline"}, .ship_best = plan.request.ship_best};
  for (const auto& [name, step] : timed_variants(plan, facts))
    compare.variants.push_back(name);
  for (const Workload& workload : plan.request.pipeline.benchmark)
    if (const Json& found = facts.of("benchmark." + workload.name); found.contains("seconds"))
      compare.benchmarks[workload.name] = found["seconds"].get<Timings>();
  return compare;
}

} // namespace

std::string baseline_stage(const Plan& plan) {
  const Tools& tools = plan.tools;
  const bool stage1_serves =
      tools.builds_stage1 && plan.project->is_toolchain() && tools.host.is_clang() &&
      tools.host.major() == tools.compiler.major() && !plan.request.ship_best &&
      plan.request.pipeline.helpers.empty() && !plan.request.pipeline.stages.contains("baseline");
  return stage1_serves ? "stage1" : "baseline";
}

void plan_measurement(Plan& plan) {
  if (plan.request.pipeline.benchmark.empty())
    return;
  const std::string baseline = baseline_stage(plan);
  if (baseline == "baseline")
    add_stage(plan, {.spec = {.name = baseline,
                              .settings = baseline,
                              .flags = native_archive_flags(plan.tools.compiler),
                              .installs = plan.request.ship_best},
                     .after = {"optimized.build"}});
  if (plan.request.ship_best)
    add_install(plan, "baseline.install", baseline, {});
  Strings needs{baseline + ".build", "optimized.build"};
  for (const auto& [name, step] : optimized_variants(plan))
    needs.push_back(step);

  Strings benchmarks;
  for (const Workload& workload : plan.request.pipeline.benchmark)
    plan.graph.add(Step{.id = benchmarks.emplace_back("benchmark." + workload.name),
                        .needs = needs,
                        .make = [&plan, &workload](const Facts& facts) {
                          return make_action(benchmark_for(plan, workload, facts));
                        }});
  plan.graph.add(
      Step{.id = "measure.compare", .needs = benchmarks, .make = [&plan](const Facts& facts) {
             return make_action(compare_for(plan, facts));
           }});
  if (const auto least = plan.request.min_speedup)
    plan.graph.add(Step{
        .id = "measure.gate", .needs = {"measure.compare"}, .make = [least](const Facts& facts) {
          return make_action(SpeedupGate{facts.of("measure.compare"), *least});
        }});
}

} // namespace pgo_build
