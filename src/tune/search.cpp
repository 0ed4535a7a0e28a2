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

Race::Race(std::map<std::string, double> weights, const Run& run, Seconds budget, unsigned seed)
    : times_{.weights = std::move(weights)} {
  std::mt19937 random(seed);
  Seconds spent{};
  for (std::size_t rounds = 1; rounds <= longest_race; ++rounds) {
    for (const auto& [benchmark, weight] : times_.weights) {
      const bool first = random() % 2 == 0;
      for (const bool challenger : {first, !first}) {
        const WorkloadResult result = run(benchmark, challenger);
        Timed& timed = times_.benchmarks[benchmark];
        const char* side = challenger ? challenger_side : holder_side;
        timed.seconds[side].push_back(result.seconds);
        timed.cpu_seconds[side].push_back(result.usage.cpu_seconds);
        timed.max_rss_bytes[side].push_back(static_cast<double>(result.usage.max_rss_bytes));
        spent += Seconds(result.seconds);
      }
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
  // Halfway down its 95% interval, the gain is still one: it is about a standard error above 1.
  const Interval found = gain();
  return found.ratio > least_gain && found.ratio * found.low > 1;
}

RunReport::Timing Race::challengers_timing() const {
  RunReport::Timing sum;
  for (const auto& [benchmark, timed] : times_.benchmarks) {
    sum.wall_seconds += median(timed.seconds.at(challenger_side));
    sum.cpu_seconds += median(timed.cpu_seconds.at(challenger_side));
    sum.max_rss_bytes =
        std::max(sum.max_rss_bytes,
                 static_cast<std::uint64_t>(median(timed.max_rss_bytes.at(challenger_side))));
  }
  return sum;
}

SearchResult search_space(const SearchSpace& space, const TryCandidate& attempt) {
  SearchResult result{.best = {.name = baseline_name, .settings = space.release}};
  std::set<BuildSettings> tried{space.release};
  const std::vector<Change> changes = space.changes();
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const BuildSettings settings = space.apply(changes[i], result.best.settings);
    if (!can_be_built(settings) || !tried.insert(settings).second)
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
