#include "pgo_build/measure/measurement.hpp"

#include "pgo_build/build/install.hpp"
#include "pgo_build/build/stage.hpp"

#include <algorithm>
#include <utility>

namespace pgo_build {
namespace {

/// Of the files of `targets`; empty if they were not built.
std::optional<std::uint64_t> size_of(const Candidate& candidate, const Strings& targets,
                                     const Results& results) {
  if (candidate.name != baseline_name)
    return results[*candidate.prefix].size;
  if (!results.has(candidate.tree.build))
    return std::nullopt;
  if (!candidate.installed.empty()) // Most of its code may be in libraries.
    return 0;
  std::uint64_t size = 0;
  for (const auto& [name, target] : results[candidate.tree.build].targets)
    size += contains(targets, name) ? target.size : 0;
  return size;
}

/// The products, and the project's libraries that ship with them.
Strings shipping_targets(const Plan& plan, const std::vector<Candidate>& built,
                         const Results& results) {
  Strings targets = plan.project->products();
  for (const Candidate& candidate : built)
    if (candidate.prefix)
      for (const auto& [name, path] : results[*candidate.prefix].libraries)
        targets.push_back(name);
  return targets;
}

void add_timing(RunReport::Variant& variant, const std::string& benchmark, const Timed& timed) {
  variant.timings[benchmark] = timed.medians(variant.name);
  Timing sum = variant.timing.value_or(Timing());
  sum.add(variant.timings[benchmark]);
  variant.timing = sum;
}

void add_measurement(RunReport& report, const Measurement& measurement, const Results& results) {
  const Choice choice = results[measurement.choice];
  report.noisy = choice.noisy;
  for (const auto& [name, step] : measurement.benchmarks)
    if (const Timed timed = results[step]; !timed.seconds.empty())
      report.metrics[name] = timed.by_cpu_time ? "cpu" : "wall";
  std::string before;
  for (RunReport::Variant& variant : report.variants) {
    if (!choice.speedups.contains(variant.name))
      continue;
    variant.speedup = choice.speedups.at(variant.name);
    for (const auto& [benchmark, interval] : choice.speedups.at(variant.name).benchmarks) {
      variant.benchmarks[benchmark] = interval;
      add_timing(variant, benchmark, results[measurement.benchmarks.at(benchmark)]);
    }
    variant.against = std::exchange(before, variant.name);
    if (choice.gains.contains(variant.name))
      variant.gain = choice.gains.at(variant.name);
  }
}

void refuse_decisions_under_an_emulator(const Plan& plan) {
  const MeasureOptions& options = plan.request.measure;
  if (!plan.tools.compiler.emulator.empty() &&
      (options.min_speedup || options.ship == ShipRule::Best))
    throw bad_input(std::string(options.min_speedup ? "--min-speedup" : "--ship best") +
                        " goes by timings, and timings under an emulator prove nothing",
                    "leave it out, and time the result on the real device");
}

} // namespace

void apply_measure_flag(Request& request) {
  Pipeline& pipeline = request.pipeline;
  request.measure.times_training = request.measure.times_training && pipeline.benchmark.empty();
  if (!request.measure.times_training)
    return;
  for (const Workload& workload : pipeline.train)
    if (!is_stored(workload))
      // A training weight makes up for a short run, which a ratio of times does not need.
      pipeline.benchmark.emplace_back(workload).weight = 1;
  if (pipeline.benchmark.empty())
    throw bad_input("--measure has no training workload to time",
                    "add --benchmark CMD, or \"benchmark\" to the pipeline file");
}

Candidate plan_baseline(Plan& plan, const StepIds& after) {
  const bool may_ship = ship_rule(plan) != ShipRule::Last;
  if (const std::optional<Tree> plain = plan.project->plain_build();
      plain && ship_rule(plan) != ShipRule::Best)
    return {.name = baseline_name, .tree = *plain};
  const StageSpec spec{.name = baseline_name,
                       .kind = StageKind::Baseline,
                       .flags = native_archive_flags(plan.tools.compiler),
                       .installs = may_ship};
  Candidate baseline{.name = baseline_name,
                     .tree = add_stage(plan, {.spec = spec, .after = after})};
  if (may_ship)
    baseline.prefix = add_install(plan, spec.name + ".install", baseline.tree);
  return baseline;
}

Candidate plan_baseline(Plan& plan, const Tree& optimized) {
  if (!plan.request.measure.against_reference)
    return plan_baseline(plan, StepIds{optimized.build});
  const Reference reference = plan.project->reference();
  plan.reporters.emplace_back(
      [reference](RunReport& report, const Results&) { report.reference = reference.description; });
  return {.name = baseline_name,
          .tree = reference.tree.value_or(optimized),
          .installed = reference.files};
}

Measurement plan_measurement(Plan& plan, const std::vector<Candidate>& candidates) {
  refuse_decisions_under_an_emulator(plan);
  BenchmarkSteps benchmarks;
  for (const Workload& workload : plan.request.pipeline.benchmark)
    benchmarks[workload.name] = add_benchmark(plan, workload, candidates);
  Measurement measurement{.choice = add_comparison(plan, benchmarks, candidates),
                          .benchmarks = benchmarks};
  if (const auto least = plan.request.measure.min_speedup)
    measurement.gates.push_back(add_speedup_gate(plan, measurement.choice, *least));
  return measurement;
}

void report_candidates(Plan& plan, const std::vector<Candidate>& candidates,
                       const std::optional<Measurement>& measurement) {
  plan.reporters.emplace_back([=, &plan](RunReport& report, const Results& results) {
    const std::vector<Candidate> built = worth_timing(candidates, results);
    const Strings targets = shipping_targets(plan, built, results);
    for (const Candidate& candidate : built)
      if (const std::optional<std::uint64_t> size = size_of(candidate, targets, results))
        report.variants.push_back({candidate.name, *size});
    report.has_benchmarks = measurement.has_value();
    report.timed_training = plan.request.measure.times_training;
    if (measurement && results.has(measurement->choice))
      add_measurement(report, *measurement, results);
  });
}

} // namespace pgo_build
