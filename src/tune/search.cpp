#include "pgo_build/tune/search.hpp"

#include <algorithm>
#include <bit>
#include <fmt/format.h>
#include <random>

namespace pgo_build {
namespace {

constexpr const char* holder_side = "best";
constexpr const char* challenger_side = "challenger";
/// A smaller gain is within the luck of one binary's layout.
constexpr double least_gain = 1.01;
constexpr std::size_t longest_race = 128;

} // namespace

Race::Race(std::map<std::string, double> weights, const Run& run, Seconds budget, unsigned seed,
           Metric metric)
    : times_{.weights = std::move(weights)} {
  std::mt19937 random(seed);
  Seconds spent{};
  for (std::size_t rounds = 1; rounds <= longest_race; ++rounds) {
    for (const auto& weighted : times_.weights) {
      const std::string& benchmark = weighted.first;
      const auto run_side = [&](const std::string& side) {
        WorkloadResult result = run(benchmark, side == challenger_side);
        spent += Seconds(result.seconds);
        return result;
      };
      time_round({holder_side, challenger_side}, random, run_side, times_.benchmarks[benchmark]);
      times_.benchmarks[benchmark].choose_measure(metric);
    }
    if (rounds >= min_rounds && spent >= budget)
      break;
    // Each look is a chance to be fooled by noise, so there is one only when the rounds have
    // doubled.
    if (rounds >= 8 && std::has_single_bit(rounds) &&
        (gain().high < least_gain || gain().low > least_gain))
      break;
  }
}

Interval Race::gain() const { return times_.speedup(challenger_side, holder_side); }

bool Race::challenger_wins() const {
  // The geometric mean of the ratio and its lower bound lies one standard error below the ratio.
  const Interval found = gain();
  return found.ratio > least_gain && found.ratio * found.low > 1;
}

Timing Race::challengers_timing() const {
  Timing sum;
  for (const auto& [benchmark, timed] : times_.benchmarks)
    sum.add(timed.medians(challenger_side));
  return sum;
}

SearchResult search_space(const SearchSpace& space, const TryCandidate& attempt,
                          const Strings& postponed) {
  SearchResult result{.best = {.name = baseline_name, .settings = space.release}};
  std::set<BuildSettings> tried{space.release};
  std::vector<Change> changes = space.changes();
  for (const std::string& name : postponed)
    if (const auto change = std::ranges::find(changes, name, &Change::name);
        change != changes.end())
      std::rotate(change, change + 1, changes.end());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const BuildSettings settings = space.apply(changes[i], result.best.settings);
    const auto& is_worth_trying = changes[i].is_worth_trying;
    if ((is_worth_trying && !is_worth_trying(result.best.settings)) || !can_be_built(settings) ||
        !tried.insert(settings).second)
      continue;
    const std::optional<Trial> trial = result.untried.empty()
                                           ? attempt({changes[i].name, settings, result.best.name},
                                                     fmt::format("{}/{}", i + 1, changes.size()))
                                           : std::nullopt;
    if (!trial)
      result.untried.push_back(changes[i].name);
    else if (result.trials.emplace_back(*trial).won)
      result.best = *trial;
  }
  return result;
}

} // namespace pgo_build
