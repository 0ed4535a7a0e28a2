#include "pgo_build/actions/compare.hpp"

#include "pgo_build/actions/statistics.hpp"

#include <fmt/format.h>

namespace pgo_build {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, ratio, low, high)

namespace {

std::string describe_speedup(const Interval& speedup) {
  return fmt::format("{:.3f}x, 95% interval {:.3f} to {:.3f}", speedup.ratio, speedup.low,
                     speedup.high);
}

class CompareAction final : public Action, Compare {
public:
  explicit CompareAction(Compare settings) : Compare(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override { return {}; }

  void describe(Inputs& inputs) const override {
    inputs.value("--ship", ship_best ? "best" : "last");
  }

  Outcome run(StepContext& context) override {
    std::string chosen = variants.back();
    Json speedups = Json::object();
    if (!benchmarks.empty()) {
      for (const std::string& variant : variants)
        speedups[variant] = speedup_facts(variant);
      chosen = choose(context);
    }
    const Json facts{{"chosen", chosen}, {"speedups", speedups}};
    return {.facts = facts, .digest = facts.dump()};
  }

private:
  [[nodiscard]] Interval speedup(const std::string& variant, const std::string& over) const {
    std::vector<LogRatio> estimates;
    estimates.reserve(benchmarks.size());
    for (const auto& [name, timings] : benchmarks)
      estimates.push_back(estimate_speedup(timings.at(over), timings.at(variant)));
    return speedup_interval(estimates);
  }

  [[nodiscard]] Json speedup_facts(const std::string& variant) const {
    Json facts = speedup(variant, "baseline");
    for (const auto& [name, timings] : benchmarks)
      facts["benchmarks"][name] =
          speedup_interval({estimate_speedup(timings.at("baseline"), timings.at(variant))});
    return facts;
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

class SpeedupGateAction final : public Action, SpeedupGate {
public:
  explicit SpeedupGateAction(SpeedupGate settings) : SpeedupGate(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override { return {}; }

  void describe(Inputs& inputs) const override {
    inputs.value("--min-speedup", fmt::format("{}", min_speedup));
  }

  Outcome run(StepContext& /*context*/) override {
    const std::string chosen = comparison.at("chosen");
    const std::string cause =
        fmt::format("\"{}\" does not meet --min-speedup {}", chosen, min_speedup);
    if (!comparison.at("speedups").contains(chosen))
      throw Error(ExitCode::GateFailed, cause + ": no benchmark gave a time",
                  "correct the benchmarks", {});
    const Interval speedup = comparison["speedups"][chosen];
    if (speedup.low < min_speedup)
      throw Error(ExitCode::GateFailed, cause,
                  "train on work more like the benchmark's, or narrow the interval with a longer "
                  "--benchmark-time; final/ is unchanged",
                  {"its speedup is " + describe_speedup(speedup)});
    return {};
  }
};

} // namespace

std::unique_ptr<Action> make_action(Compare settings) {
  return std::make_unique<CompareAction>(std::move(settings));
}

std::unique_ptr<Action> make_action(SpeedupGate settings) {
  return std::make_unique<SpeedupGateAction>(std::move(settings));
}

} // namespace pgo_build
