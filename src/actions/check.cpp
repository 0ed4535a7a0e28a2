#include "pgo_build/actions/check.hpp"

#include "pgo_build/actions/workload_run.hpp"

namespace pgo_build {
namespace {

class CheckAction final : public Action, Check {
public:
  explicit CheckAction(Check settings) : Check(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override { return preview_workload(bound, Recorder()); }
  [[nodiscard]] Demand demand() const override { return bound.demand(); }
  void describe(Inputs& inputs) const override { bound.describe(inputs); }

  Outcome run(StepContext& context) override {
    Recorder none;
    if (const WorkloadResult result = run_workload(bound, none, context); result.failure)
      raise_unless_allowed(*result.failure, bound, ExitCode::GateFailed, context);
    fs::remove_all(bound.scratch);
    return {};
  }
};

} // namespace

std::unique_ptr<Action> make_action(Check settings) {
  return std::make_unique<CheckAction>(std::move(settings));
}

} // namespace pgo_build
