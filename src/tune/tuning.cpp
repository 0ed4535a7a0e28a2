#include "pgo_build/tune/tuning.hpp"

#include "pgo_build/buildsys/observations.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/recipe/recipe.hpp"
#include "pgo_build/report/display.hpp"
#include "pgo_build/ship/shipping.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/interrupt.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/tune/race_step.hpp"
#include "pgo_build/tune/requests.hpp"
#include "pgo_build/tune/search_report.hpp"
#include "pgo_build/workload/files.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* start_step_name = "tune.start";
constexpr const char* tuned_file_name = "tuned.json";

/// The finished trials, so that a later run repeats none of them.
struct TrialLog {
  unsigned version = 1;
  std::vector<Trial> trials;
  Strings postponed; ///< Those that were dropped once, and so are tried after all others.
};
PGO_BUILD_JSON(TrialLog, version, trials, postponed)

/// Runs whenever the baseline or the question has changed, and makes the search begin again.
struct StartSearch {
  const Plan& plan;
  std::string identity;
  Results results;

  void describe(Inputs& inputs) const { inputs.digest("what is asked of the search", identity); }

  Outcome<BaselineFacts> run(StepContext& context) const {
    // A race swaps the files of targets in and out of one tree.
    if (results[plan.baseline->tree.build].targets.empty())
      throw bad_input("--tune needs a target that is a program or a library",
                      "in a superbuild, run it on the project that ExternalProject builds");
    const fs::path folder = plan.layout.result(start_step_name);
    context.out().make_empty(folder);
    return {.result = look_at_baseline(plan, plan.baseline->tree, results), .markers = {folder}};
  }
};

/// Stands for what may have made a candidate fail, apart from its own settings: the source folder,
/// the installed packages, the environment, and the workloads' files.
std::string look_at_surroundings(const Plan& plan, const Results& results, const OutFolder& out) {
  FileHashes hashes(out);
  Inputs inputs({.hashes = hashes, .out = out});
  inputs.file(observations_file(plan.layout, plan.baseline->tree.configure.name));
  const Pipeline& pipeline = plan.request.pipeline;
  for (const auto& [role, workloads] : {std::pair(Role::Training, &pipeline.train),
                                        {Role::Benchmark, &pipeline.benchmark},
                                        {Role::Check, &pipeline.check}}) {
    for (const Workload& workload : *workloads) {
      Variant variant = tree_variant(plan, plan.baseline->tree, results);
      for (const std::string& target : uses_of(workload).targets) // The baseline may lack a helper.
        variant.files.try_emplace(target, variant.tree / target);
      WorkloadFiles(bind_workload(plan, start_step_name, role, workload, variant), out)
          .describe(inputs);
    }
  }
  return hash_text(hash_environment() + to_text(Json(inputs.description())));
}

class Tuner {
public:
  Tuner(const Plan& asked, const Schedule& schedule, const OutFolder& out, const fs::path& launcher,
        Console& console)
      : asked_(asked), schedule_(schedule), out_(out), launcher_(launcher), console_(console),
        requests_(asked), folder_(asked.layout.result(start_step_name)) {}

  Executed run() {
    out_.claim({tuned_file_name});
    if (!start())
      return {plan_, run_};
    const SearchResult found = search_space(
        space_, [this](const Trial& trial, const std::string& at) { return attempt(trial, at); },
        journal_.postponed);
    const bool finished = !stopped();
    const auto is_dropped = [](const Trial& trial) { return !trial.dropped.empty(); };
    // The best candidate's files stay while another may yet be raced against them.
    if (finished && found.untried.empty() && std::ranges::none_of(found.trials, is_dropped))
      out_.discard(kept());
    if (finished)
      ship(found.best);
    run_.steps = steps_;
    plan_->reporters.emplace_back(
        [found, finished, space = space_, out = out_.root()](RunReport& report, const Results&) {
          report_search(report, space, found, finished);
          if (!report.shipped.empty())
            report.rebuild_command =
                shell_join({"pgo-build", "--pipeline", out / tuned_file_name, "--out-dir", out});
        });
    return {plan_, run_};
  }

private:
  [[nodiscard]] bool stopped() const { return run_.error || interrupt_signal() != 0; }
  [[nodiscard]] fs::path kept() const { return folder_ / "candidates"; }
  [[nodiscard]] fs::path journal_file() const { return folder_ / "trials.json"; }

  /// Runs `plan` up to a step. Until the last plan, all trees stay: every candidate reuses them.
  void run_up_to(std::shared_ptr<Plan> plan, const std::string& until, const Strings& rerun = {}) {
    Schedule schedule{schedule_.jobs, until, rerun, schedule_.low_disk && until.empty()};
    std::erase_if(schedule.rerun, [&](const std::string& id) { return !plan->graph.has(id); });
    const double start = clock_.elapsed().count();
    RunResult run = run_plan(*plan, schedule, out_, launcher_, console_);
    for (StepResult& step : run.steps) {
      step.start_seconds += start;
      // What it cost for a candidate is in that candidate's figures, and is no earlier run's.
      if (ran_now_.contains(step.id))
        step.spent = {step.wall_seconds, step.usage};
      if (ran_now_.contains(step.id) && step.status == StepStatus::Cached)
        step.spent = {};
      if (step.status == StepStatus::Ran)
        ran_now_.insert(step.id);
    }
    plan_ = std::move(plan);
    run_ = std::move(run);
  }

  /// Adds the last run's steps to the report's. One that has run before and was current now stays.
  void keep_steps() {
    for (const StepResult& step : run_.steps) {
      const auto earlier = std::ranges::find(steps_, step.id, &StepResult::id);
      if (earlier == steps_.end())
        steps_.push_back(step);
      else if (step.status == StepStatus::Ran || step.status == StepStatus::Failed)
        *earlier = step;
    }
  }

  /// Builds the baseline, and finds out what there is to try and what has been tried.
  bool start() {
    baseline_ = begin_plan(requests_.for_baseline());
    Plan& plan = *baseline_;
    plan.baseline = plan_baseline(plan, StepIds());
    const StepRef<BaselineFacts> step =
        plan.graph.add({start_step_name, {plan.baseline->tree.build}},
                       [&plan, identity = requests_.identity()](const Results& results) {
                         return StartSearch{plan, identity, results};
                       });
    run_up_to(baseline_, step.name, schedule_.rerun);
    keep_steps();
    if (stopped())
      return false;
    space_ = requests_.space(run_.results[step]);
    if (!space_.stated.empty())
      console_.note("tune: these stay as you set them: " + show_settings(space_.stated));
    try {
      if (const TrialLog stored = read_json(journal_file()); stored.version == journal_.version)
        journal_ = stored;
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): then nothing has been tried.
    }
    surroundings_ = look_at_surroundings(plan, run_.results, out_);
    retry_dropped([&](const Trial& trial) { return trial.surroundings != surroundings_; });
    return true;
  }

  /// A plan that has the baseline's steps already. They keep their own compiler.
  [[nodiscard]] std::shared_ptr<Plan> begin_with_baseline(Request request) const {
    std::shared_ptr<Plan> plan = begin_plan(std::move(request));
    for (const Step& step : baseline_->graph.steps())
      if (step.id != start_step_name)
        plan->graph.add(step);
    for (const Disposable& disposable : baseline_->graph.disposables())
      plan->graph.add(disposable);
    plan->baseline = baseline_->baseline;
    plan->will_build_in(plan->baseline->tree.path);
    plan->borrowed_from = baseline_;
    return plan;
  }

  std::optional<Trial> attempt(Trial trial, const std::string& progress) {
    const auto known = std::ranges::find(journal_.trials, trial.name, &Trial::name);
    if (known != journal_.trials.end() && known->settings == trial.settings &&
        known->against == trial.against) {
      trial = *known;
    } else {
      const std::optional<double> limit = asked_.request.tune.seconds;
      const bool out_of_time = limit && spent_seconds_ > *limit;
      if (stopped() || out_of_time)
        return std::nullopt;
      console_.note(
          fmt::format("tune {}: trying {} against {}", progress, trial.name, trial.against));
      const Stopwatch clock;
      trial.surroundings = surroundings_;
      build_and_race(trial);
      if (stopped())
        return std::nullopt;
      trial.took_seconds = clock.elapsed().count();
      std::erase_if(journal_.trials, [&](const Trial& old) { return old.name == trial.name; });
      journal_.trials.push_back(trial);
      write_file(journal_file(), to_text(Json(journal_)));
    }
    spent_seconds_ += trial.took_seconds;
    out_.discard(kept() / (trial.won ? trial.against : trial.name));
    if (trial.dropped.empty())
      console_.note(fmt::format("tune {}: {}", progress, show_outcome(trial)));
    else
      console_.warning(show_outcome(trial));
    return trial;
  }

  void build_and_race(Trial& trial) {
    std::shared_ptr<Plan> plan;
    StepRef<Trial> race;
    try {
      Request request = requests_.for_candidate(trial.settings, space_);
      request.pgo.is_reviewed = false;
      request.pgo.profile_output.clear(); // That file is for the winner's.
      plan = begin_with_baseline(std::move(request));
      const Candidate candidate = plan_candidates(*plan).back();
      const StepId publish = plan_shipping(*plan, {candidate}, std::nullopt);
      const StepIds gates = plan->graph.steps()[plan->graph.index_of(publish)].waits();
      race = add_race(*plan, candidate, gates, trial, kept());
    } catch (const Error& error) {
      trial.dropped = std::string(error.what()) + "; " + error.fix;
      return;
    }
    run_up_to(plan, race.name);
    const std::vector<StepResult>& steps = run_.steps;
    const auto failed = std::ranges::find(steps, run_.failed_step, &StepResult::id);
    if (run_.results.has(race)) {
      trial = run_.results[race];
    } else if (failed != steps.end() && failed->id != race.name &&
               !baseline_->graph.has(failed->id) && failed->error->kind != Error::Kind::Bug) {
      trial.dropped = failed->error->what() + keep_log(*failed, trial);
      if (failed->error->kind == Error::Kind::OutOfRoom) // No look tells when there is room again.
        trial.surroundings.clear();
      run_.error.reset();
      run_.failed_step.clear();
    }
    if (stopped())
      keep_steps();
    else
      std::ranges::copy(sum_up_steps(trial, steps, race), std::back_inserter(steps_));
  }

  /// The next candidate would overwrite it.
  [[nodiscard]] std::string keep_log(const StepResult& step, const Trial& trial) const {
    if (!fs::exists(step.log))
      return "";
    const fs::path copy = out_.log_of("tune." + trial.name);
    publish_copy(step.log, copy);
    return "; log: " + copy.string();
  }

  /// The ordinary pipeline for the winner. Its benchmarks are the fresh rounds.
  void ship(const Trial& winner) {
    const bool has_winner = winner.name != baseline_name;
    const Request request =
        has_winner ? requests_.for_candidate(winner.settings, space_) : requests_.like_baseline();
    console_.note("tune: the search chose " + winner.name + "; fresh rounds give its verdict");
    const std::shared_ptr<Plan> plan = begin_with_baseline(request);
    std::vector<Candidate> candidates;
    if (has_winner) {
      candidates = plan_candidates(*plan);
      // The build from before BOLT is not timed: choosing between the two would flatter the result.
      candidates.front().is_fallback = true;
      candidates.front().name = winner.name + "-before-bolt";
      candidates.back().is_fallback = false;
      candidates.back().name = winner.name;
    }
    plan_choice(*plan, candidates);
    if (request.pgo.export_folder != asked_.request.pgo.export_folder) {
      const std::string warning = "the winner has no PGO, so --export has nothing to write";
      console_.warning(warning);
      plan->reporters.emplace_back(
          [warning](RunReport& report, const Results&) { report.warnings.push_back(warning); });
    }
    Strings rerun = schedule_.rerun;
    std::erase_if(rerun, [&](const std::string& id) { return baseline_->graph.has(id); });
    run_up_to(plan, "", rerun);
    keep_steps();
    RunReport report;
    add_results(report, *plan, run_);
    if (!report.shipped.empty())
      write_if_changed(out_.root() / tuned_file_name,
                       requests_.pipeline_file(
                           report.shipped == baseline_name ? requests_.like_baseline() : request));
    // What fails for the baseline too, such as a broken check, may have been all that was wrong.
    if (run_.error && !has_winner)
      retry_dropped([](const Trial&) { return true; });
  }

  void retry_dropped(const std::function<bool(const Trial&)>& may_work_now) {
    const auto goes_last = [&](const Trial& trial) {
      return !trial.dropped.empty() && may_work_now(trial);
    };
    for (const Trial& trial : journal_.trials) {
      if (!goes_last(trial))
        continue;
      std::erase(journal_.postponed, trial.name);
      journal_.postponed.push_back(trial.name);
    }
    if (std::erase_if(journal_.trials, goes_last) == 0)
      return;
    // Without the files of the best candidate, nothing can be raced against it.
    if (!fs::exists(kept()))
      journal_ = {};
    write_file(journal_file(), to_text(Json(journal_)));
  }

  const Plan& asked_;
  const Schedule& schedule_;
  const OutFolder& out_;
  const fs::path& launcher_;
  Console& console_;
  const Requests requests_;
  const fs::path folder_;
  const Stopwatch clock_;

  std::shared_ptr<Plan> baseline_;
  SearchSpace space_;
  TrialLog journal_;
  std::string surroundings_;
  std::set<std::string> ran_now_; ///< The steps that have run in this process.
  double spent_seconds_ = 0;      ///< On candidates, in this run and in those that it continues.
  std::shared_ptr<Plan> plan_;    ///< The last that ran.
  RunResult run_;
  std::vector<StepResult> steps_;
};

} // namespace

void check_tuning(const Plan& asked, const std::string& until) {
  const Request& request = asked.request;
  const auto refuse_if = [](bool wrong, const char* cause, const char* fix) {
    if (wrong)
      throw bad_input(cause, fix);
  };
  if (!request.tune.enabled) {
    refuse_if(request.tune.seconds.has_value(), "--tune-time needs --tune", "add --tune");
    return;
  }
  refuse_if(request.pipeline.kind == ProjectKind::Llvm, "--tune is for plain projects",
            "for a toolchain, --lto=thin --bolt=auto is the fastest recipe that is known");
  refuse_if(request.pipeline.benchmark.empty(), "--tune needs a benchmark",
            "add --benchmark CMD, or --measure to time the training workloads");
  refuse_if(!asked.tools.compiler.emulator.empty(),
            "--tune goes by timings, and timings under an emulator prove nothing",
            "tune on the real device, and build here from its tuned.json");
  refuse_if(request.pgo.retrain_below.has_value(), "--tune cannot be joined with --retrain-below",
            "tune first, then give --retrain-below to runs of tuned.json");
  refuse_if(!until.empty() || !request.optimized_build,
            "--tune runs whole pipelines, so it cannot stop at a step",
            "leave out --until and --no-optimized-build; --tune-time bounds the search");
}

Executed run_tuning(const Plan& asked, const Schedule& schedule, const OutFolder& out,
                    const fs::path& launcher, Console& console) {
  return Tuner(asked, schedule, out, launcher, console).run();
}

} // namespace pgo_build
