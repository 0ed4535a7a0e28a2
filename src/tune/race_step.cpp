#include "pgo_build/tune/race_step.hpp"

#include "pgo_build/workload/output_difference.hpp"
#include "pgo_build/workload/variants.hpp"

#include <random>

namespace pgo_build {
namespace {

constexpr const char* race_step_name = "tune.race";
/// The part of --benchmark-time that one race may take.
constexpr double race_share = 0.25;

/// A failure of the challenger's, which ends only its race.
struct Disqualified : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The copy of a candidate's files: its prefix, and the helpers and libraries of its tree.
struct KeptFiles {
  fs::path folder;

  [[nodiscard]] fs::path prefix() const { return folder / "prefix"; }
  [[nodiscard]] fs::path copy_of(const fs::path& file, const fs::path& tree) const {
    return folder / "tree" / file.lexically_relative(tree);
  }

  void fill(const fs::path& root, const Variant& variant, const OutFolder& out) const {
    out.make_empty(folder);
    link_tree(root, prefix());
    for (const auto& [name, target] : variant.built.targets) {
      const fs::path copy = copy_of(target.file, variant.tree);
      fs::create_directories(copy.parent_path());
      if (target.is_loadable())
        fs::copy_file(target.file, copy, fs::copy_options::skip_existing);
    }
  }

  /// Makes a variant of the tree run these files instead. All candidates' prefixes have one layout.
  [[nodiscard]] Variant stand_in(Variant variant, Prefix layout, bool uses_tree) const {
    layout.root = prefix();
    layout.stand_in(variant, uses_tree);
    for (const auto& [name, target] : variant.built.targets)
      if (uses_tree && target.is_loadable())
        variant.swaps.emplace(target.file, copy_of(target.file, variant.tree));
    return variant;
  }
};

struct RunRace {
  const Plan& plan;
  Candidate candidate;
  Trial trial;
  fs::path kept;
  Results results;

  struct Pair {
    BoundWorkload best;
    BoundWorkload challenger;
  };

  static Demand demand() { return Demand::WholeMachine; }
  static Runs runs() { return Runs::Always; }

  Outcome<Trial> run(StepContext& context) {
    const Prefix prefix = results[*candidate.prefix];
    KeptFiles{kept / trial.name}.fill(prefix.root, tree_variant(plan, candidate.tree, results),
                                      context.out());
    trial.size_bytes = prefix.size;
    try {
      race(context);
    } catch (const Disqualified& reason) {
      trial.dropped = reason.what();
    }
    return {.result = trial};
  }

private:
  [[nodiscard]] BoundWorkload bind(const std::string& name, const Workload& workload) const {
    Variant variant = name == baseline_name
                          ? tree_variant(plan, plan.baseline->tree, results)
                          : KeptFiles{kept / name}.stand_in(
                                tree_variant(plan, candidate.tree, results),
                                results[*candidate.prefix], reaches_into_the_tree(plan, workload));
    level_page_cache(variant);
    return bind_workload(plan, race_step_name, Role::Benchmark, workload, std::move(variant));
  }

  WorkloadResult run_side(const Pair& pair, bool challenger, Output output,
                          StepContext& context) const {
    WorkloadResult result =
        time_once(plan, challenger ? pair.challenger : pair.best, output, context);
    if (result.failure && challenger)
      throw Disqualified(result.failure->what());
    if (result.failure)
      throw failure(std::string(result.failure->what()) + " in the variant \"" + trial.against +
                        "\"",
                    result.failure->fix, result.failure->evidence);
    return result;
  }

  /// Also warms the caches.
  void compare_output(const Pair& pair, StepContext& context) const {
    const std::string expected = run_side(pair, false, Output::Read, context).output_hash;
    if (run_side(pair, true, Output::Read, context).output_hash == expected)
      return;
    if (!find_output_difference(pair.best.workload, running(pair.best, context),
                                running(pair.challenger, context), context.out().root())
             .empty())
      throw Disqualified("its output in " + pair.best.title() + " differs from the baseline's");
  }

  void race(StepContext& context) {
    std::map<std::string, Pair> pairs;
    std::map<std::string, double> weights;
    for (const Workload& workload : plan.request.pipeline.benchmark) {
      const Pair pair{bind(trial.against, workload), bind(trial.name, workload)};
      try {
        compare_output(pair, context);
        pairs.emplace(workload.name, pair);
        weights[workload.name] = static_cast<double>(workload.weight);
      } catch (const Error& error) {
        raise_unless_allowed(error, pair.best, error.code, context);
      }
    }
    if (pairs.empty())
      throw failure("no benchmark gave a time, so there is nothing to go by",
                    "correct the benchmarks");
    context.quiet = true;
    const Race race(
        weights,
        [&](const std::string& name, bool challenger) {
          return run_side(pairs.at(name), challenger, Output::Discard, context);
        },
        Seconds(race_share * plan.request.benchmark_seconds()), std::random_device()(),
        plan.request.pipeline.metric);
    pairs.begin()->second.best.clean_up(context.out());
    const Timing timing = race.challengers_timing();
    trial.gain = race.gain();
    trial.won = race.challenger_wins();
    trial.wall_seconds = timing.wall_seconds;
    trial.cpu_seconds = timing.cpu_seconds;
    trial.max_rss_bytes = timing.max_rss_bytes;
  }
};

} // namespace

StepRef<Trial> add_race(Plan& plan, const Candidate& candidate, const StepIds& gates,
                        const Trial& trial, const fs::path& kept) {
  Step step{race_step_name, {candidate.tree.build, *candidate.prefix}, gates};
  if (trial.against == baseline_name)
    step.needs.push_back(plan.baseline->tree.build);
  return plan.graph.add(step, [&plan, candidate, trial, kept](const Results& results) {
    return RunRace{plan, candidate, trial, kept, results};
  });
}

} // namespace pgo_build
