#include "pgo_build/ship/check_target.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/ship/blame_bolt.hpp"
#include "pgo_build/ship/test_results.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {

struct Tested {
  std::optional<std::uint64_t> passed; ///< Null if no runner that we know gave counts.
  std::uint64_t not_run = 0;
};
PGO_BUILD_JSON(Tested, passed, not_run)

namespace {

class TestListener final : public Recorder {
public:
  void read(std::string_view line) override { results.read(line); }

  TestResults results;
};

Workload running_target(const BuildSystem& system, const fs::path& tree,
                        const std::string& target) {
  const auto literal = [](const std::string& text) { return replace_all(text, "${", "$${"); };
  Workload workload{.name = target, .cwd = "${build}"};
  Strings lines;
  for (const std::string& goal : system.goals_of_check(target)) {
    Command command = system.build(tree, {goal}, "@JOBS@");
    for (std::string& word : command.args)
      word = word == "-j@JOBS@" ? "-j${jobs}" : literal(word);
    for (const auto& [name, value] : command.env)
      workload.env[name] = literal(value);
    lines.push_back(join(command.args, " "));
    workload.work = RunWork{command.args};
  }
  if (lines.size() > 1)
    workload.work = ShellWork{join(lines, " && ")};
  workload.env["LIT_OPTS"] = "-j${jobs} " + literal(environment("LIT_OPTS"));
  // Or lit would leave files in the checkout, which the next run takes for changes.
  workload.env["PYTHONDONTWRITEBYTECODE"] = "1";
  return workload;
}

struct CheckTarget {
  const Plan& plan;
  Control before_bolt;
  CopyRun shipped;

  [[nodiscard]] Commands preview() const { return preview_workload(shipped.bound, Recorder()); }
  static Demand demand() { return Demand::WholeMachine; }
  static Runs runs() { return Runs::Always; }
  void describe(Inputs& inputs) const { shipped.bound.describe(inputs); }

  Outcome<Tested> run(StepContext& context) const {
    TestListener listener;
    const std::optional<Error> error = shipped.run(context, listener).failure;
    const TestResults& results = listener.results;
    // A target may drop its runner's status.
    if (error || !results.failed.empty())
      throw explain(error, results, context);
    if (results.summarized && results.passed == 0)
      throw Error(ExitCode::GateFailed, shipped.bound.title() + " ran no test",
                  "turn the project's tests on with -D, or name another target", {});
    return {.result = {results.summarized ? std::optional(results.passed) : std::nullopt,
                       results.not_run}};
  }

private:
  [[nodiscard]] bool passes_before_bolt(StepContext& context) const {
    TestListener listener;
    return before_bolt.prefix.is_there() &&
           passes_on(before_bolt, plan, shipped.bound, context, listener) &&
           listener.results.failed.empty();
  }

  [[nodiscard]] Error explain(const std::optional<Error>& error, const TestResults& results,
                              StepContext& context) const {
    constexpr std::size_t most_named = 50;
    Strings evidence = results.failed;
    if (evidence.size() > most_named) {
      evidence.resize(most_named);
      evidence.push_back(fmt::format("and {} more", results.failed.size() - most_named));
    }
    const std::string what =
        results.failed.empty()
            ? error->what()
            : fmt::format("{} has {} failed and {} passed tests", shipped.bound.title(),
                          results.failed.size(), results.passed);
    if (evidence.empty())
      evidence = error->evidence;
    if (passes_before_bolt(context)) // --bolt-optional does not cover a check target.
      return blame_bolt(failure(what, "", evidence), "use --bolt=off");
    return {ExitCode::GateFailed, what,
            "the log has each test's output; correct the cause, or leave out the tests that "
            "fail in any build, as lit's LIT_FILTER_OUT does",
            evidence};
  }
};

} // namespace

StepIds add_check_targets(Plan& plan, const Shipment& shipment, const StepId& verify) {
  const Pipeline& pipeline = plan.request.pipeline;
  std::optional<Tree> own;
  if (const auto spec = plan.project->test_stage(); spec && !pipeline.check_targets.empty())
    own = add_stage(plan, {.spec = *spec, .after = {verify}});
  StepIds gates;
  for (const std::string& target : pipeline.check_targets) {
    if (std::ranges::count(pipeline.check, target, &Workload::name) > 0)
      throw bad_input(fmt::format("\"{}\" is the name of both a check and a check target", target),
                      "give the check another name");
    Step step{"check." + target, {shipment.prepared}, {verify}};
    shipment.wait_for_builds(step, !own);
    if (own)
      step.needs.push_back(own->build);
    step.needs = plan.with_compiler(step.needs);
    const StepRef<Tested> tested =
        plan.graph.add(step, [=, &plan, id = step.id](const Results& results) {
          const Sandbox sandbox{plan, id};
          const Variant tree =
              tree_variant(plan, own.value_or(shipment.chosen(results).tree), results);
          const Workload workload = running_target(plan.build_system(), tree.tree, target);
          return CheckTarget{plan, control_before_bolt(tree, shipment.before_bolt(results)),
                             sandbox.bind(Role::Check, workload, tree, shipment.prefix(results))};
        });
    plan.reporters.emplace_back([=](RunReport& report, const Results& results) {
      if (results.has(tested) && results[tested].passed)
        report.tests[target] = {*results[tested].passed, results[tested].not_run};
    });
    gates.push_back(tested);
  }
  return gates;
}

} // namespace pgo_build
