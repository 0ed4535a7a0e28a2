#include "pgo_build/workload/train.hpp"

#include "pgo_build/workload/run.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

struct Train {
  BoundWorkload bound;
  std::unique_ptr<Recorder> recorder;
  fs::path raw; ///< The recorder's working folder, deleted at the end.
  fs::path output;

  [[nodiscard]] Commands preview() const {
    Commands commands = preview_workload(bound, *recorder);
    append(commands.front().args, {raw, output});
    std::ranges::copy(recorder->preview(output), std::back_inserter(commands));
    return commands;
  }

  [[nodiscard]] Demand demand() const { return std::max(bound.demand(), recorder->demand()); }

  void describe(Inputs& inputs) const {
    bound.describe(inputs);
    inputs.value("the way of recording", recorder->wrap({.args = {"WORKLOAD"}}, 0).to_shell());
  }

  Outcome<Trained> run(StepContext& context) const {
    context.out().make_empty(output);
    recorder->begin(context);
    WorkloadResult result = run_workload(bound, *recorder, context);
    if (result.failure && !bound.workload.allow_failure)
      result.failure = recorder->explain(*result.failure, context);
    if (result.failure)
      raise_unless_allowed(*result.failure, bound, ExitCode::StepFailed, context);
    Outcome<Trained> outcome{.outputs = {output}};
    try {
      outcome.result = recorder->finish(context, output);
      if (fs::is_empty(output) && !outcome.result.empty)
        throw failure(bound.title() + " wrote no profile", recorder->advice());
    } catch (const Error& error) {
      if (!result.failure)
        throw Error(ExitCode::StepFailed, error.what(), error.fix, error.evidence);
      context.warn(std::string(error.what()) + ", and is left out; " + error.fix);
      context.out().make_empty(output);
      outcome.result = {.empty = true};
    }
    outcome.result.failed = result.failure.has_value();
    outcome.result.seconds = result.seconds;
    outcome.result.output_hash = result.output_hash;
    context.out().discard(raw);
    bound.clean_up(context.out());
    return outcome;
  }
};

} // namespace

StepRef<Trained> add_training(Plan& plan, Step step, const Workload& workload, const Tree& tree,
                              const std::function<Variant(const Results&)>& variant,
                              const RecorderMaker& recorder) {
  if (std::holds_alternative<BuildWork>(workload.work)) {
    plan.will_build_in(plan.layout.training_tree());
    plan.graph.add(Disposable{{}, {plan.layout.training_tree()}});
    step.needs = plan.with_compiler(step.needs);
  }
  StepRef<Trained> trained = plan.graph.add(
      step, [&plan, id = step.id, workload, variant, recorder](const Results& results) {
        Train train{.bound = bind_workload(plan, id, Role::Training, workload, variant(results)),
                    .raw = plan.layout.raw(id),
                    .output = plan.layout.result(id)};
        train.recorder = recorder(train.bound, train.raw);
        return train;
      });
  plan.trainings.push_back({workload, tree, trained});
  plan.reporters.emplace_back([trained](RunReport& report, const Results& results) {
    if (results.has(trained) && !results[trained].event.empty())
      report.perf_event = results[trained].event;
  });
  return trained;
}

} // namespace pgo_build
