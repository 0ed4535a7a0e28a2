#include "pgo_build/actions/benchmark.hpp"

#include "pgo_build/actions/statistics.hpp"
#include "pgo_build/actions/workload_run.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <random>

namespace pgo_build {
namespace {

// Starting a process takes about a millisecond, which is not the program's doing.
constexpr double shortest_timeable = 0.01;
constexpr std::size_t most_rounds = 300;

class BenchmarkAction final : public Action, Benchmark {
public:
  explicit BenchmarkAction(Benchmark settings) : Benchmark(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    Commands commands;
    for (const auto& [name, bound] : variants)
      std::ranges::copy(preview_workload(bound, Recorder()), std::back_inserter(commands));
    return commands;
  }

  [[nodiscard]] Demand demand() const override { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const override {
    baseline().describe(inputs);
    inputs.value("\"same_output\"", baseline().workload.same_output ? "true" : "false");
    inputs.value("its part of --benchmark-time", fmt::format("{:g}", budget.count()));
  }

  Outcome run(StepContext& context) override {
    try {
      measure(context);
    } catch (const Error& error) {
      raise_unless_allowed(error, baseline(), error.code, context);
      return {};
    }
    fs::remove_all(baseline().scratch);
    const double fastest = std::ranges::min(seconds_["baseline"]);
    if (fastest < shortest_timeable)
      context.warn(fmt::format("{} is too short to time: it takes {:.1f} ms; let it run for 100 ms "
                               "or more",
                               baseline().title(), 1000 * fastest));
    const Json seconds = seconds_;
    return {.facts = {{"seconds", seconds}}, .digest = seconds.dump()};
  }

private:
  [[nodiscard]] const BoundWorkload& baseline() const { return variants.at("baseline"); }

  /// What wrote a program chose the size of its cached pages, and so up to a tenth of its speed.
  void level_page_cache() const {
    for (const auto& [name, bound] : variants)
      for (const auto& [target, file] : bound.variant->files)
        if (fs::is_regular_file(file))
          drop_cached_pages(file);
  }

  void measure(StepContext& context) {
    level_page_cache();
    const Stopwatch clock;
    run_round(context);
    Seconds longest = clock.elapsed();
    // The first round fills the caches. It counts only where no time is left to replace it.
    if (longest * (min_rounds + 1) < budget)
      seconds_.clear();
    context.quiet = true;
    for (std::size_t done = seconds_["baseline"].size(); done < most_rounds; ++done) {
      if (done >= min_rounds && clock.elapsed() + longest > budget)
        break;
      const Stopwatch round;
      run_round(context);
      longest = std::max(longest, round.elapsed());
      context.progress(static_cast<std::uint64_t>(std::min(clock.elapsed(), budget).count()),
                       static_cast<std::uint64_t>(budget.count()) + 1);
    }
    context.quiet = false;
    for (const auto& [name, times] : seconds_)
      context.log(fmt::format("seconds in {}: {:.4f}", name, fmt::join(times, " ")));
    if (longest * min_rounds > budget && clock.elapsed() > budget)
      context.warn(
          fmt::format("{} took {:.1f} seconds for the fewest rounds that give an interval, "
                      "and had {:g}; raise --benchmark-time, or shorten it",
                      baseline().title(), clock.elapsed().count(), budget.count()));
  }

  void run_round(StepContext& context) {
    Strings order;
    for (const auto& [name, bound] : variants)
      order.push_back(name);
    std::ranges::shuffle(order, random_);
    std::map<std::string, std::string> outputs;
    for (const std::string& name : order) {
      Recorder none;
      const WorkloadResult result = run_workload(variants.at(name), none, context);
      if (result.failure)
        throw failure(fmt::format("{} in the variant \"{}\"", result.failure->what(), name),
                      result.failure->fix, result.failure->evidence);
      seconds_[name].push_back(result.seconds);
      outputs[name] = result.output_hash;
    }
    for (const auto& [name, hash] : outputs)
      if (hash != outputs.at("baseline"))
        throw Error(ExitCode::GateFailed,
                    fmt::format("{} has \"same_output\", but its output in the variant \"{}\" "
                                "differs from the baseline's",
                                baseline().title(), name),
                    "look for undefined behaviour, or for times and paths in the output", {});
  }

  std::map<std::string, std::vector<double>> seconds_;
  std::mt19937 random_{std::random_device()()};
};

} // namespace

std::unique_ptr<Action> make_action(Benchmark settings) {
  return std::make_unique<BenchmarkAction>(std::move(settings));
}

} // namespace pgo_build
