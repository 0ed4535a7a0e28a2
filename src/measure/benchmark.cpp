#include "pgo_build/measure/benchmark.hpp"

#include "pgo_build/build/culprit.hpp"
#include "pgo_build/measure/load.hpp"
#include "pgo_build/workload/sandbox.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pgo_build {
namespace {

/// Benchmarks that nobody asked for take this share of the run's CPU time, up to a limit.
constexpr double unasked_share = 0.03;
constexpr double most_unasked_seconds = 300;

struct Benchmark {
  const Plan& plan;
  Tree optimized;
  std::map<std::string, CopyRun> variants;
  fs::path noise_mark;
  Seconds budget;
  bool budget_is_given = true;
  Strings simplest_first;
  std::optional<BoundWorkload> before_bolt; ///< In the optimized tree as it is.

  [[nodiscard]] Commands preview() const {
    Commands commands;
    for (const auto& [name, variant] : variants)
      std::ranges::copy(preview_workload(variant.bound, Recorder()), std::back_inserter(commands));
    return commands;
  }

  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    baseline().describe(inputs);
    inputs.value("\"same_output\"", show_same_output(baseline().workload));
    inputs.value("--metric",
                 metric_names().at(static_cast<std::size_t>(plan.request.pipeline.metric)));
    inputs.value("its part of --benchmark-time",
                 budget_is_given ? fmt::format("{:g}", budget.count()) : "not given");
  }

  /// It is not worth building again what --low-disk has deleted.
  [[nodiscard]] std::string find_change(FileHashes& /*hashes*/, bool /*released*/) const {
    return fs::exists(noise_mark) && !OutFolder::is_discarded(optimized.path)
               ? "its timings were too noisy"
               : "";
  }

  Outcome<Timed> run(StepContext& context) const {
    context.out().discard(noise_mark);
    for (const auto& [name, variant] : variants)
      variant.make_copy(context);
    Timed timed;
    try {
      timed = measure(context);
      compare_output(timed.differing, context);
      for (const auto& [name, variant] : variants)
        variant.clean_up(context.out());
    } catch (const Error& error) {
      raise_unless_allowed(error, baseline(), error.code, context);
    }
    return {.result = timed, .digest = to_line(Json(timed.seconds))};
  }

private:
  [[nodiscard]] const BoundWorkload& baseline() const { return variants.at(baseline_name).bound; }

  WorkloadResult run_once(const std::string& name, Output output, StepContext& context) const {
    WorkloadResult result = time_once(plan, variants.at(name).bound, output, context);
    if (!result.failure)
      return result;
    Strings evidence = result.failure->evidence;
    if (output == Output::Discard)
      evidence.emplace_back("it passed in the first round; the output of later ones is not kept");
    throw failure(fmt::format("{} in the variant \"{}\"", result.failure->what(), name),
                  result.failure->fix, evidence);
  }

  void compare_output(const Strings& differing, StepContext& context) const {
    for (const std::string& name : simplest_first) {
      if (!contains(differing, name))
        continue;
      Strings evidence = difference_in(variants.at(name).bound, context);
      if (evidence.empty() && baseline().workload.same_output.value_or(false))
        evidence = {"it did in a timed round, and not when it was repeated"};
      if (!evidence.empty())
        throw output_differs(baseline().title(), "the variant \"" + name + "\"", "the baseline",
                             causes_in(name, context), evidence);
    }
  }

  Strings difference_in(const BoundWorkload& variant, StepContext& context) const {
    return find_output_difference(baseline().workload, running(baseline(), context),
                                  running(variant, context), context.out().root());
  }

  Strings causes_in(const std::string& name, StepContext& context) const {
    const auto tree_differs = [&] {
      return !difference_in(before_bolt.value_or(variants.at(name).bound), context).empty();
    };
    if (before_bolt && !tree_differs())
      return {"BOLT"};
    return find_culprit(plan, optimized, tree_differs, context);
  }

  Timed measure(StepContext& context) const {
    Strings names;
    for (const auto& [name, variant] : variants) {
      level_page_cache(*variant.bound.variant);
      names.push_back(name);
    }
    const ProcessorTime before = ProcessorTime::now();
    const Stopwatch clock;
    const RoundRunner runner{.run = [&](const std::string& name,
                                        Output output) { return run_once(name, output, context); },
                             .elapsed = [&] { return clock.elapsed(); },
                             .round_ended =
                                 [&] {
                                   context.quiet = true;
                                   context.progress(static_cast<std::uint64_t>(
                                                        std::min(clock.elapsed(), budget).count()),
                                                    static_cast<std::uint64_t>(budget.count()) + 1);
                                 },
                             .warn =
                                 [&](const std::string& warning) {
                                   budget_is_given ? context.warn(warning) : context.log(warning);
                                 }};
    Timed timed = time_rounds(baseline().workload, names, budget, runner);
    timed.other_load = ProcessorTime::now().share_of_others_since(before);
    timed.choose_measure(plan.request.pipeline.metric);
    context.quiet = false;
    for (const auto& [name, times] : timed.seconds) {
      const Activity& seen = timed.activity[name];
      context.log(fmt::format("seconds in {}: {:.4f}", name, fmt::join(times, " ")));
      context.log(fmt::format("its CPU time: {:.4f}", fmt::join(timed.cpu_seconds[name], " ")));
      context.log(fmt::format("of {} looks, {} found it asleep and {} on several threads",
                              seen.looks, seen.asleep, seen.parallel));
    }
    return timed;
  }
};

/// BOLT's files exist only in the prefix that may ship, so those are timed in a copy of it.
CopyRun bind_timed(const Sandbox& sandbox, const Workload& workload, const Candidate& timed,
                   const Variant& tree, const Results& results) {
  if (timed.bolt && !results.is_dry_run())
    return sandbox.bind(Role::Benchmark, workload, tree, results[*timed.prefix]);
  Variant variant = timed.bolt
                        ? prefix_variant(sandbox.plan, timed.tree, *timed.prefix, workload, results)
                        : tree;
  variant.replay_tree = tree.replay_tree;
  return {bind_workload(sandbox.plan, sandbox.step, Role::Benchmark, workload, variant)};
}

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
    const Request& request = plan.request;
    Benchmark benchmark{.plan = plan,
                        .optimized = candidates.back().tree,
                        .noise_mark = noise_mark_of(plan, id),
                        .budget = Seconds(request.benchmark_seconds()),
                        .budget_is_given = !request.measure.against_reference ||
                                           request.pipeline.benchmark_seconds};
    if (!benchmark.budget_is_given)
      benchmark.budget =
          Seconds(std::min(unasked_share * results.cpu_seconds(), most_unasked_seconds));
    benchmark.budget /= static_cast<double>(request.pipeline.benchmark.size());
    for (const Candidate& timed : worth_timing(candidates, results)) {
      Variant variant = tree_variant(plan, timed.tree, results);
      for (const auto& [target, file] : timed.installed)
        variant.files[target] = file;
      variant.replay_tree = candidates.back().tree.path; // Every compiler gets the same commands.
      if (timed.bolt)
        benchmark.before_bolt = bind_workload(plan, id, Role::Benchmark, workload, variant);
      benchmark.simplest_first.push_back(timed.name);
      benchmark.variants.emplace(timed.name,
                                 bind_timed({plan, id}, workload, timed, variant, results));
    }
    return benchmark;
  });
}

} // namespace pgo_build
