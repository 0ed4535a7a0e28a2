#include "pgo_build/actions/train.hpp"

#include "pgo_build/actions/workload_run.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

class TrainAction final : public Action, Train {
public:
  explicit TrainAction(Train settings) : Train(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    Commands commands = preview_workload(bound, *recorder);
    append(commands.front().args, {raw, output});
    std::ranges::copy(recorder->preview(output), std::back_inserter(commands));
    return commands;
  }

  [[nodiscard]] Demand demand() const override {
    return std::max(bound.demand(), recorder->demand());
  }

  void describe(Inputs& inputs) const override {
    bound.describe(inputs);
    inputs.value("the way of recording", recorder->wrap({.args = {"WORKLOAD"}}, 0).to_shell());
  }

  Outcome run(StepContext& context) override {
    make_empty(output);
    recorder->begin();
    const WorkloadResult result = run_workload(bound, *recorder, context);
    if (result.failure)
      raise_unless_allowed(*result.failure, bound, ExitCode::StepFailed, context);
    Outcome outcome{.outputs = {output}};
    try {
      outcome.facts = recorder->finish(context, output);
      if (fs::is_empty(output))
        throw failure(bound.title() + " wrote no profile", recorder->advice());
    } catch (const Error& error) {
      if (!result.failure)
        throw Error(ExitCode::StepFailed, error.what(), error.fix, error.evidence);
      context.warn(std::string(error.what()) + ", and is left out; " + error.fix);
      make_empty(output);
      outcome.facts = {{"empty", true}};
    }
    fs::remove_all(raw);
    fs::remove_all(bound.scratch);
    return outcome;
  }
};

} // namespace

std::unique_ptr<Action> make_action(Train settings) {
  return std::make_unique<TrainAction>(std::move(settings));
}

} // namespace pgo_build
