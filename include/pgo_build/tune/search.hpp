// The choosing: one change at a time, each raced against the best candidate so far. It runs
// nothing.
#pragma once

#include "pgo_build/measure/choice.hpp"
#include "pgo_build/tune/choices.hpp"

namespace pgo_build {

/// The paired timings of two candidates, which grow until they tell enough.
class Race {
public:
  /// Times one run of a benchmark, in the challenger or in the best candidate so far.
  using Run = std::function<WorkloadResult(const std::string& benchmark, bool challenger)>;

  /// `weights` has an entry for each benchmark.
  Race(std::map<std::string, double> weights, const Run& run, Seconds budget, unsigned seed,
       Metric metric = Metric::Auto);

  /// The challenger's speedup.
  [[nodiscard]] Interval gain() const;
  /// It takes less proof than a verdict does, since a wrong guess between equals costs nothing.
  [[nodiscard]] bool challenger_wins() const;
  [[nodiscard]] Timing challengers_timing() const;

private:
  Comparison times_;
};

/// A candidate, and what became of it.
struct Trial {
  std::string name;
  BuildSettings settings;
  std::string against;
  std::string dropped;      ///< Why it could not finish its race; empty if it did.
  std::string surroundings; ///< Of one that was dropped. It is tried again in any others.
  Interval gain;
  bool won = false;
  std::uint64_t size_bytes = 0;
  double wall_seconds = 0; ///< Of the benchmarks, as are the next two.
  double cpu_seconds = 0;
  std::uint64_t max_rss_bytes = 0;
  double took_seconds = 0; ///< To build it and race it.
};
PGO_BUILD_JSON(Trial, name, settings, against, dropped, surroundings, gain, won, size_bytes,
               wall_seconds, cpu_seconds, max_rss_bytes, took_seconds)

struct SearchResult {
  Trial best; ///< The baseline, if no candidate beat it.
  std::vector<Trial> trials;
  Strings untried;
};

/// Gets a trial with its name, settings and opponent, and how far the search is. Returns it
/// completed, or nothing to end the search.
using TryCandidate = std::function<std::optional<Trial>(Trial, const std::string& progress)>;

/// The candidates among `postponed` come last, in that order.
SearchResult search_space(const SearchSpace& space, const TryCandidate& attempt,
                          const Strings& postponed = {});

} // namespace pgo_build
