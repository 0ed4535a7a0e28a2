#include "pgo_build/measure/choice.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace pgo_build {
namespace {

// An interval is too wide if its ends differ by these factors: the first where it contains 1, since
// it could then hide a gain worth having.
constexpr double too_wide_to_decide = 1.1;
constexpr double too_wide_to_quote = 1.25;
/// The share of the processor time above which other work is the likely cause.
constexpr double busy_load = 0.2;

std::string describe_speedup(const Interval& speedup) {
  return fmt::format("{:.3f}x, 95% interval {:.3f} to {:.3f}", speedup.ratio, speedup.low,
                     speedup.high);
}

Speedup over_baseline(const Comparison& comparison, const std::string& variant) {
  Speedup all{comparison.speedup(variant, baseline_name)};
  for (const auto& [name, timed] : comparison.benchmarks)
    all.benchmarks[name] = speedup_interval(
        {estimate_speedup(timed.judged().at(baseline_name), timed.judged().at(variant))});
  return all;
}

Strings eligible_in(const Comparison& comparison) {
  return {comparison.variants.begin() + (comparison.baseline_can_ship ? 0 : 1),
          comparison.variants.end()};
}

/// The last variant, or the simpler one that it measurably loses to.
std::string safe_variant(const Comparison& comparison) {
  const Strings eligible = eligible_in(comparison);
  std::string safe = eligible.back();
  for (const std::string& simpler : std::views::reverse(eligible))
    if (comparison.speedup(simpler, safe).low > 1)
      safe = simpler;
  return safe;
}

/// A variant has to earn its place, by measurably beating the best of the simpler ones.
std::string best_variant(const Comparison& comparison) {
  const Strings eligible = eligible_in(comparison);
  std::string best = eligible.front();
  for (const std::string& variant : eligible)
    if (comparison.speedup(variant, best).low > 1 &&
        comparison.speedup(variant, eligible.front()).ratio >= 1)
      best = variant;
  return best;
}

void warn_of_a_better_variant(const Comparison& comparison, const std::string& best,
                              Strings& warnings) {
  const std::string& last = comparison.variants.back();
  const Interval lead = comparison.speedup(best, last);
  if (lead.low > 1)
    warnings.push_back(fmt::format(R"(the variant "{}" is measurably faster than "{}" ({}); {})",
                                   best, last, describe_speedup(lead),
                                   comparison.rule == ShipRule::Last ? "--ship safe would ship it"
                                                                     : "it is shipped instead"));
  else if (comparison.rule == ShipRule::Best && best != last)
    warnings.push_back(fmt::format(
        R"(the variant "{}" did not prove faster than "{}" ({}), so the simpler one is shipped)",
        last, best, describe_speedup(comparison.speedup(last, best))));
}

void warn_of_slower_benchmarks(const Choice& choice, Strings& warnings) {
  const Speedup& all = choice.speedups.at(choice.chosen);
  for (const auto& [name, one] : all.benchmarks)
    if (one.high < 1 && all.high >= 1)
      warnings.push_back(fmt::format(
          R"(benchmark "{}" got measurably slower in "{}" ({}), which the mean of {:.3f}x hides)",
          name, choice.chosen, describe_speedup(one), all.ratio));
}

bool is_too_wide(const Interval& interval) {
  const bool undecided = interval.low <= 1 && 1 <= interval.high;
  return interval.high / interval.low > (undecided ? too_wide_to_decide : too_wide_to_quote);
}

std::string describe_noise(const Comparison& comparison, const Interval& interval) {
  double load = 0;
  std::size_t rounds = SIZE_MAX;
  for (const auto& [name, timed] : comparison.benchmarks) {
    load = std::max(load, timed.other_load);
    rounds = std::min(rounds, timed.seconds.at(baseline_name).size());
  }
  const std::string result = fmt::format("{} rounds give an interval of {:.2f}x to {:.2f}x", rounds,
                                         interval.low, interval.high);
  if (load >= busy_load)
    return fmt::format(
        "the machine was too busy for a clear result: other work took {:.0f}% of its time, and {}",
        100 * load, result);
  return "the timings vary too much for a clear result: " + result +
         "; the machine was too busy, or the benchmark's work varies";
}

} // namespace

Interval Comparison::speedup(const std::string& variant, const std::string& over) const {
  std::vector<LogRatio> estimates;
  for (const auto& [name, timed] : benchmarks) {
    estimates.push_back(estimate_speedup(timed.judged().at(over), timed.judged().at(variant)));
    estimates.back().weight = weights.contains(name) ? weights.at(name) : 1;
  }
  return speedup_interval(estimates);
}

Choice Comparison::choose(Strings& warnings) const {
  Choice choice{variants.back()};
  if (benchmarks.empty())
    return choice;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    choice.speedups[variants[i]] = over_baseline(*this, variants[i]);
    if (i > 0)
      choice.gains[variants[i]] = speedup(variants[i], variants[i - 1]);
  }
  const std::string best = rule == ShipRule::Best ? best_variant(*this) : safe_variant(*this);
  if (rule != ShipRule::Last)
    choice.chosen = best;
  warn_of_a_better_variant(*this, best, warnings);
  warn_of_slower_benchmarks(choice, warnings);
  const Interval& deciding =
      choice.speedups.at(choice.chosen == baseline_name ? variants.back() : choice.chosen);
  choice.noisy = is_too_wide(deciding);
  if (choice.noisy)
    warnings.push_back(describe_noise(*this, deciding));
  return choice;
}

void require_speedup(const Choice& choice, double min_speedup) {
  const auto missed = [&](const std::string& why, const std::string& fix, const Strings& evidence) {
    return Error(ExitCode::GateFailed,
                 fmt::format("\"{}\" does not meet --min-speedup {}: {}", choice.chosen,
                             min_speedup, why),
                 fix + "; final/ is unchanged", evidence)
        .of_kind(Error::Kind::TooSlow);
  };
  if (!choice.speedups.contains(choice.chosen))
    throw missed("no benchmark gave a time", "correct the benchmarks", {});
  const Interval& speedup = choice.speedups.at(choice.chosen);
  if (speedup.low >= min_speedup)
    return;
  const bool undecided =
      speedup.ratio >= min_speedup || (choice.noisy && speedup.high > min_speedup);
  throw missed(
      fmt::format("what counts is the lower end of its interval, which is {:.3f}", speedup.low),
      undecided ? "narrow the interval with a longer --benchmark-time or a quieter machine"
                : "ask for less, or try more with --tune",
      {"its speedup is " + describe_speedup(speedup)});
}

} // namespace pgo_build
