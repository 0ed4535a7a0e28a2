// Times one workload in several variants, round after round.
#pragma once

#include "pgo_build/workload/run.hpp"

#include <random>

namespace pgo_build {

/// For each candidate, a figure of each round.
using Timings = std::map<std::string, std::vector<double>>;

struct Timed {
  Timings seconds; ///< Empty if the benchmark failed, and may.
  Timings cpu_seconds;
  Timings max_rss_bytes;
  /// The share of the machine's processor time that went to other work meanwhile.
  double other_load = 0;
  bool by_cpu_time = false;                 ///< The speedups go by `cpu_seconds`.
  std::map<std::string, Activity> activity; ///< It is not stored.
  Strings differing; ///< The candidates whose output was not the baseline's. It is not stored.

  [[nodiscard]] const Timings& judged() const { return by_cpu_time ? cpu_seconds : seconds; }
  /// Sets `by_cpu_time`, for the rounds so far.
  void choose_measure(Metric asked);
  [[nodiscard]] Timing medians(const std::string& variant) const;
};
PGO_BUILD_JSON(Timed, seconds, cpu_seconds, max_rss_bytes, other_load, by_cpu_time)

/// Runs each variant once, in a random order, and adds its figures to `timed`.
void time_round(Strings variants, std::mt19937& random,
                const std::function<WorkloadResult(const std::string& variant)>& run, Timed& timed);

/// Runs a benchmark once, and times it by the request's clock.
WorkloadResult time_once(const Plan& plan, const BoundWorkload& bound, Output output,
                         StepContext& context);

/// What wrote a program chose the size of its cached pages, and so up to a tenth of its speed.
void level_page_cache(const Variant& variant);

/// What the rounds do with the world, so that a test can stand in for it.
struct RoundRunner {
  /// Runs the workload once in a variant, and throws if it fails.
  std::function<WorkloadResult(const std::string& variant, Output output)> run;
  std::function<Seconds()> elapsed;
  std::function<void()> round_ended = [] {};
  std::function<void(const std::string&)> warn;
};

/// One of `variants` is the baseline. Leaves `other_load` at 0.
Timed time_rounds(const Workload& workload, const Strings& variants, Seconds budget,
                  const RoundRunner& runner);

} // namespace pgo_build
