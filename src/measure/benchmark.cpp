#include "pgo_build/measure/benchmark.hpp"

#include "pgo_build/measure/statistics.hpp"
#include "pgo_build/workload/run.hpp"

#include "pgo_build/workload/variants.hpp"
#include <algorithm>
#include <fmt/format.h>
#include <random>

namespace pgo_build {
namespace {

// Starting a process takes about a millisecond, which is not the program's doing.
constexpr double shortest_timeable = 0.01;
constexpr std::size_t most_rounds = 300;

struct Benchmark {
  std::map<std::string, BoundWorkload> variants;
  Seconds budget;

  Timings seconds;
  std::mt19937 random{std::random_device()()};

  [[nodiscard]] Commands preview() const {
    Commands commands;
    for (const auto& [name, bound] : variants)
      std::ranges::copy(preview_workload(bound, Recorder()), std::back_inserter(commands));
    return commands;
  }

  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    baseline().describe(inputs);
    inputs.value("\"same_output\"", baseline().workload.same_output ? "true" : "false");
    inputs.value("its part of --benchmark-time", fmt::format("{:g}", budget.count()));
  }

  Outcome<Timed> run(StepContext& context) {
    try {
      measure(context);
    } catch (const Error& error) {
      raise_unless_allowed(error, baseline(), error.code, context);
      return {};
    }
    context.out().discard(baseline().scratch);
    const double fastest = std::ranges::min(seconds[baseline_name]);
    if (fastest < shortest_timeable)
      context.warn(fmt::format("{} is too short to time: it takes {:.1f} ms; let it run for 100 ms "
                               "or more",
                               baseline().title(), 1000 * fastest));
    return {.result = {seconds}, .digest = Json(seconds).dump()};
  }

private:
  [[nodiscard]] const BoundWorkload& baseline() const { return variants.at(baseline_name); }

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
      seconds.clear();
    context.quiet = true;
    for (std::size_t done = seconds[baseline_name].size(); done < most_rounds; ++done) {
      if (done >= min_rounds && clock.elapsed() + longest > budget)
        break;
      const Stopwatch round;
      run_round(context);
      longest = std::max(longest, round.elapsed());
      context.progress(static_cast<std::uint64_t>(std::min(clock.elapsed(), budget).count()),
                       static_cast<std::uint64_t>(budget.count()) + 1);
    }
    context.quiet = false;
    for (const auto& [name, times] : seconds)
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
    std::ranges::shuffle(order, random);
    std::map<std::string, std::string> outputs;
    for (const std::string& name : order) {
      Recorder none;
      const WorkloadResult result = run_workload(variants.at(name), none, context);
      if (result.failure)
        throw failure(fmt::format("{} in the variant \"{}\"", result.failure->what(), name),
                      result.failure->fix, result.failure->evidence);
      seconds[name].push_back(result.seconds);
      outputs[name] = result.output_hash;
    }
    for (const auto& [name, hash] : outputs)
      if (hash != outputs.at(baseline_name))
        throw Error(ExitCode::GateFailed,
                    fmt::format("{} has \"same_output\", but its output in the variant \"{}\" "
                                "differs from the baseline's",
                                baseline().title(), name),
                    "look for undefined behaviour, or for times and paths in the output", {});
  }
};

} // namespace

std::vector<Candidate> worth_timing(std::vector<Candidate> candidates, const Results& results) {
  std::erase_if(candidates,
                [&](const Candidate& one) { return one.prefix && results.lacks(*one.prefix); });
  if (const auto fallback = std::ranges::find(candidates, true, &Candidate::is_fallback);
      candidates.end() - fallback > 1)
    candidates.erase(fallback);
  return candidates;
}

StepRef<Timed> add_benchmark(Plan& plan, const Workload& workload,
                             const std::vector<Candidate>& candidates) {
  Step step{"benchmark." + workload.name};
  for (const Candidate& candidate : candidates) {
    if (!candidate.bolt)
      step.needs.push_back(candidate.tree.build);
    if (candidate.prefix)
      (candidate.name == baseline_name ? step.after : step.needs).push_back(*candidate.prefix);
  }
  return plan.graph.add(step, [&plan, &workload, candidates, id = step.id](const Results& results) {
    const auto count = static_cast<double>(plan.request.pipeline.benchmark.size());
    Benchmark benchmark{.budget = Seconds(plan.request.measure.seconds / count)};
    for (const Candidate& timed : worth_timing(candidates, results)) {
      Variant variant = timed.bolt
                            ? prefix_variant(plan, timed.tree, *timed.prefix, workload, results)
                            : tree_variant(plan, timed.tree, results);
      variant.replay_tree = candidates.back().tree.path; // Every compiler gets the same commands.
      benchmark.variants.emplace(
          timed.name, bind_workload(plan, id, Role::Benchmark, workload, std::move(variant)));
    }
    return benchmark;
  });
}

} // namespace pgo_build
