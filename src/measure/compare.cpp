#include "pgo_build/measure/compare.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

std::string describe_speedup(const Interval& speedup) {
  return fmt::format("{:.3f}x, 95% interval {:.3f} to {:.3f}", speedup.ratio, speedup.low,
                     speedup.high);
}

struct Compare {
  std::map<std::string, Timings> benchmarks;
  Strings variants;
  bool ship_best = false;

  void describe(Inputs& inputs) const { inputs.value("--ship", ship_best ? "best" : "last"); }

  Outcome<Choice> run(StepContext& context) const {
    Choice choice{variants.back()};
    if (!benchmarks.empty()) {
      for (const std::string& variant : variants)
        choice.speedups[variant] = over_baseline(variant);
      choice.chosen = choose(context);
    }
    return {.result = choice, .digest = Json(choice).dump()};
  }

private:
  [[nodiscard]] Interval speedup(const std::string& variant, const std::string& over) const {
    std::vector<LogRatio> estimates;
    estimates.reserve(benchmarks.size());
    for (const auto& [name, timings] : benchmarks)
      estimates.push_back(estimate_speedup(timings.at(over), timings.at(variant)));
    return speedup_interval(estimates);
  }

  [[nodiscard]] Speedup over_baseline(const std::string& variant) const {
    Speedup all{speedup(variant, baseline_name)};
    for (const auto& [name, timings] : benchmarks)
      all.benchmarks[name] =
          speedup_interval({estimate_speedup(timings.at(baseline_name), timings.at(variant))});
    return all;
  }

  std::string choose(StepContext& context) const {
    const std::string& last = variants.back();
    std::string best = last;
    Interval lead;
    for (const std::string& variant : variants) {
      if (const Interval over_last = speedup(variant, last);
          over_last.low > 1 && over_last.ratio > lead.ratio) {
        best = variant;
        lead = over_last;
      }
    }
    if (best != last)
      context.warn(fmt::format("the variant \"{}\" is measurably faster than \"{}\" ({}); {}", best,
                               last, describe_speedup(lead),
                               ship_best ? "it is shipped instead" : "--ship best would ship it"));
    return ship_best ? best : last;
  }
};

struct SpeedupGate {
  Choice choice;
  double min_speedup = 1;

  void describe(Inputs& inputs) const {
    inputs.value("--min-speedup", fmt::format("{}", min_speedup));
  }

  Outcome<> run(StepContext& /*context*/) const {
    const std::string& chosen = choice.chosen;
    const std::string cause =
        fmt::format("\"{}\" does not meet --min-speedup {}", chosen, min_speedup);
    if (!choice.speedups.contains(chosen))
      throw Error(ExitCode::GateFailed, cause + ": no benchmark gave a time",
                  "correct the benchmarks", {});
    const Interval& speedup = choice.speedups.at(chosen);
    if (speedup.low < min_speedup)
      throw Error(ExitCode::GateFailed, cause,
                  "train on work more like the benchmark's, or narrow the interval with a longer "
                  "--benchmark-time; final/ is unchanged",
                  {"its speedup is " + describe_speedup(speedup)});
    return {};
  }
};

} // namespace

StepRef<Choice> add_comparison(Plan& plan, const std::map<std::string, StepRef<Timed>>& benchmarks,
                               const std::vector<Candidate>& candidates) {
  Step step{"measure.compare"};
  for (const auto& [name, benchmark] : benchmarks)
    step.needs.push_back(benchmark);
  for (const Candidate& candidate : candidates)
    if (candidate.prefix)
      step.after.push_back(*candidate.prefix);
  return plan.graph.add(step, [=, &plan](const Results& results) {
    Compare compare{.ship_best = plan.request.measure.ship_best};
    for (const Candidate& candidate : worth_timing(candidates, results))
      compare.variants.push_back(candidate.name);
    for (const auto& [name, benchmark] : benchmarks)
      if (Timings seconds = results[benchmark].seconds; !seconds.empty())
        compare.benchmarks[name] = std::move(seconds);
    return compare;
  });
}

StepId add_speedup_gate(Plan& plan, const StepRef<Choice>& choice, double min_speedup) {
  return plan.graph.add({"measure.gate", {choice}}, [=](const Results& results) {
    return SpeedupGate{results[choice], min_speedup};
  });
}

} // namespace pgo_build
