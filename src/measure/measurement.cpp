#include "pgo_build/measure/measurement.hpp"

#include "pgo_build/build/install.hpp"
#include "pgo_build/build/stage.hpp"

namespace pgo_build {
namespace {

RunReport::Speedup for_report(const Interval& interval) {
  return {interval.ratio, interval.low, interval.high};
}

/// Of the products; empty if they were not built.
std::optional<std::uint64_t> size_of(const Plan& plan, const Candidate& candidate,
                                     const Results& results) {
  if (candidate.name != baseline_name)
    return results[*candidate.prefix].size;
  if (!results.has(candidate.tree.build))
    return std::nullopt;
  std::uint64_t size = 0;
  for (const auto& [name, target] : results[candidate.tree.build].targets)
    size += contains(plan.project->products(), name) ? target.size : 0;
  return size;
}

} // namespace

Candidate plan_baseline(Plan& plan, const Tree& optimized) {
  const bool may_ship = plan.request.measure.ship_best;
  if (const std::optional<Tree> plain = plan.project->plain_build(); plain && !may_ship)
    return {.name = baseline_name, .tree = *plain};
  const StageSpec spec{.name = baseline_name,
                       .kind = StageKind::Baseline,
                       .flags = native_archive_flags(plan.tools.compiler),
                       .installs = may_ship};
  Candidate baseline{.name = baseline_name,
                     .tree = add_stage(plan, {.spec = spec, .after = {optimized.build}})};
  if (may_ship)
    baseline.prefix = add_install(plan, spec.name + ".install", baseline.tree);
  return baseline;
}

Measurement plan_measurement(Plan& plan, const std::vector<Candidate>& candidates) {
  std::map<std::string, StepRef<Timed>> benchmarks;
  for (const Workload& workload : plan.request.pipeline.benchmark)
    benchmarks[workload.name] = add_benchmark(plan, workload, candidates);
  Measurement measurement{add_comparison(plan, benchmarks, candidates)};
  if (const auto least = plan.request.measure.min_speedup)
    measurement.gates.push_back(add_speedup_gate(plan, measurement.choice, *least));
  return measurement;
}

void report_candidates(Plan& plan, const std::vector<Candidate>& candidates,
                       const std::optional<Measurement>& measurement) {
  plan.reporters.emplace_back([=, &plan](RunReport& report, const Results& results) {
    const Choice choice =
        measurement && results.has(measurement->choice) ? results[measurement->choice] : Choice();
    for (const Candidate& candidate : worth_timing(candidates, results)) {
      const std::optional<std::uint64_t> size = size_of(plan, candidate, results);
      if (!size)
        continue;
      RunReport::Variant& variant =
          report.variants.emplace_back(RunReport::Variant{candidate.name, *size});
      if (!choice.speedups.contains(candidate.name))
        continue;
      variant.speedup = for_report(choice.speedups.at(candidate.name));
      for (const auto& [benchmark, interval] : choice.speedups.at(candidate.name).benchmarks)
        variant.benchmarks[benchmark] = for_report(interval);
    }
  });
}

} // namespace pgo_build
