#include "pgo_build/measure/rounds.hpp"

#include "pgo_build/measure/statistics.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

// Starting a process takes about a millisecond, which is not the program's doing.
constexpr double shortest_timeable = 0.01;
constexpr std::size_t most_rounds = 300;
/// Up to this much output, reading it takes no time worth the name.
constexpr std::uint64_t little_output = 1024;

class ActivityWatcher final : public Recorder {
public:
  explicit ActivityWatcher(bool is_on) : is_on_(is_on) {}
  [[nodiscard]] bool watches_activity() const override { return is_on_; }

private:
  bool is_on_;
};

class Rounds {
public:
  Rounds(const Workload& workload, Strings variants, const RoundRunner& runner)
      : workload_(workload), variants_(std::move(variants)), runner_(runner) {}

  Timed time(Seconds budget) {
    Seconds longest = run_round(Output::Read);
    const bool chatty = most_printed_ > little_output;
    // The first round fills the caches. It counts only where no time is left to replace it, and
    // never if it timed our reading of the output.
    if (chatty || longest * (min_rounds + 1) < budget)
      timed_ = {};
    if (chatty)
      longest = {};
    const bool checked = workload_.expect || workload_.same_output.value_or(false);
    const Output output = checked && !chatty ? Output::Read : Output::Discard;
    for (std::size_t done = timed_.seconds[baseline_name].size(); done < most_rounds; ++done) {
      if (done >= min_rounds && runner_.elapsed() + longest > budget)
        break;
      longest = std::max(longest, run_round(output));
    }
    if (longest * min_rounds > budget && runner_.elapsed() > budget)
      runner_.warn(
          fmt::format("{} took {:.1f} seconds for the fewest rounds that give an interval, "
                      "and had {:g}; raise --benchmark-time, or shorten it",
                      title(), runner_.elapsed().count(), budget.count()));
    if (const double fastest = std::ranges::min(timed_.seconds[baseline_name]);
        fastest < shortest_timeable)
      runner_.warn(
          fmt::format("{} is too short to time: it takes {:.1f} ms; let it run for 100 ms or more",
                      title(), 1000 * fastest));
    timed_.differing = differing_;
    return timed_;
  }

private:
  [[nodiscard]] std::string title() const { return title_of(Role::Benchmark, workload_); }

  Seconds run_round(Output output) {
    const Seconds start = runner_.elapsed();
    std::map<std::string, std::string> hashes;
    const auto run = [&](const std::string& name) {
      WorkloadResult result = runner_.run(name, output);
      most_printed_ = std::max(most_printed_, result.printed_bytes);
      hashes[name] = result.output_hash;
      return result;
    };
    time_round(variants_, random_, run, timed_);
    for (const auto& [name, hash] : hashes)
      if (hash != hashes.at(baseline_name) &&
          (rounds_run_ == 0 || workload_.same_output.value_or(false)))
        append_new(differing_, {name});
    ++rounds_run_;
    runner_.round_ended();
    return runner_.elapsed() - start;
  }

  const Workload& workload_;
  Strings variants_;
  const RoundRunner& runner_;
  Timed timed_;
  std::uint64_t most_printed_ = 0;
  std::size_t rounds_run_ = 0;
  Strings differing_;
  std::mt19937 random_{std::random_device()()};
};

} // namespace

void Timed::choose_measure(Metric asked) {
  const auto only_computes = [&](const auto& variant) {
    const Timing timing = medians(variant.first);
    // Threads that are too brief for a look still show in the times.
    return variant.second.only_computes() && timing.cpu_seconds <= 1.02 * timing.wall_seconds;
  };
  by_cpu_time = asked == Metric::Cpu || (asked == Metric::Auto && !activity.empty() &&
                                         std::ranges::all_of(activity, only_computes));
}

Timing Timed::medians(const std::string& variant) const {
  const auto of = [&](const Timings& figures) {
    return figures.contains(variant) ? median(figures.at(variant)) : 0;
  };
  return {of(seconds), of(cpu_seconds), static_cast<std::uint64_t>(of(max_rss_bytes))};
}

void time_round(Strings variants, std::mt19937& random,
                const std::function<WorkloadResult(const std::string& variant)>& run,
                Timed& timed) {
  std::ranges::shuffle(variants, random);
  for (const std::string& name : variants) {
    const WorkloadResult result = run(name);
    timed.seconds[name].push_back(result.seconds);
    constexpr double one_tick = 1e-6; // A ratio cannot take 0.
    timed.cpu_seconds[name].push_back(std::max(result.usage.cpu_seconds, one_tick));
    timed.activity[name].add(result.activity);
    timed.max_rss_bytes[name].push_back(static_cast<double>(result.usage.max_rss_bytes));
  }
}

WorkloadResult time_once(const Plan& plan, const BoundWorkload& bound, Output output,
                         StepContext& context) {
  const auto& clock = plan.request.measure.clock;
  ActivityWatcher watcher(plan.request.pipeline.metric == Metric::Auto && !bound.workload.service &&
                          !clock);
  WorkloadResult result = run_workload(bound, watcher, context, output);
  if (clock)
    result.seconds = clock(bound.variant->files);
  return result;
}

void level_page_cache(const Variant& variant) {
  for (const auto& [target, file] : variant.files)
    if (fs::is_regular_file(file))
      drop_cached_pages(file);
}

Timed time_rounds(const Workload& workload, const Strings& variants, Seconds budget,
                  const RoundRunner& runner) {
  return Rounds(workload, variants, runner).time(budget);
}

} // namespace pgo_build
