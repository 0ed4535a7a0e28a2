#include "pgo_build/measure/compare.hpp"

#include "pgo_build/measure/benchmark.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

struct Compare {
  Comparison comparison;
  Paths noise_marks;

  void describe(Inputs& inputs) const {
    inputs.value("--ship",
                 Strings{"safe", "last", "best"}.at(static_cast<std::size_t>(comparison.rule)));
    for (const auto& [name, weight] : comparison.weights)
      if (weight != 1)
        inputs.value(fmt::format("the weight of benchmark \"{}\"", name),
                     fmt::format("{}", weight));
  }

  Outcome<Choice> run(StepContext& context) const {
    Strings warnings;
    const Choice choice = comparison.choose(warnings);
    for (const std::string& warning : warnings)
      context.warn(warning);
    if (choice.noisy)
      for (const fs::path& mark : noise_marks)
        write_file(mark, "");
    return {.result = choice, .digest = to_line(Json(choice))};
  }
};

struct SpeedupGate {
  Choice choice;
  double min_speedup = 1;

  void describe(Inputs& inputs) const {
    inputs.value("--min-speedup", fmt::format("{}", min_speedup));
  }

  Outcome<> run(StepContext& /*context*/) const {
    require_speedup(choice, min_speedup);
    return {};
  }
};

} // namespace

ShipRule ship_rule(const Plan& plan) {
  return plan.tools.compiler.emulator.empty() ? plan.request.measure.ship : ShipRule::Last;
}

StepRef<Choice> add_comparison(Plan& plan, const BenchmarkSteps& benchmarks,
                               const std::vector<Candidate>& candidates) {
  Step step{"measure.compare"};
  for (const auto& [name, benchmark] : benchmarks)
    step.needs.push_back(benchmark);
  for (const Candidate& candidate : candidates)
    if (candidate.prefix)
      step.after.push_back(*candidate.prefix);
  return plan.graph.add(step, [=, &plan](const Results& results) {
    Comparison comparison{.rule = ship_rule(plan),
                          .baseline_can_ship = candidates.front().prefix.has_value()};
    for (const Candidate& candidate : worth_timing(candidates, results))
      comparison.variants.push_back(candidate.name);
    for (const auto& [name, benchmark] : benchmarks)
      if (Timed timed = results[benchmark]; !timed.seconds.empty())
        comparison.benchmarks[name] = std::move(timed);
    for (const Workload& workload : plan.request.pipeline.benchmark)
      comparison.weights[workload.name] = static_cast<double>(workload.weight);
    Compare compare{comparison};
    if (plan.tools.compiler.emulator.empty()) // There, better timings would prove no more.
      for (const auto& [name, benchmark] : benchmarks)
        compare.noise_marks.push_back(noise_mark_of(plan, benchmark.name));
    return compare;
  });
}

StepId add_speedup_gate(Plan& plan, const StepRef<Choice>& choice, double min_speedup) {
  return plan.graph.add({"measure.gate", {choice}}, [=](const Results& results) {
    return SpeedupGate{results[choice], min_speedup};
  });
}

} // namespace pgo_build
