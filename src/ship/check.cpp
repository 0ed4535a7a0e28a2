#include "pgo_build/ship/check.hpp"

#include "pgo_build/ship/blame_bolt.hpp"
#include "pgo_build/workload/variants.hpp"

namespace pgo_build {
namespace {

struct Check {
  const Plan& plan;
  Control before_bolt;
  CopyRun shipped;

  [[nodiscard]] Commands preview() const { return preview_workload(shipped.bound, Recorder()); }
  [[nodiscard]] Demand demand() const { return shipped.bound.demand(); }
  static Runs runs() { return Runs::Always; }
  void describe(Inputs& inputs) const { shipped.bound.describe(inputs); }

  Outcome<> run(StepContext& context) const {
    const std::optional<Error> error = shipped.run(context).failure;
    if (!error)
      return {};
    if (!shipped.bound.workload.allow_failure && before_bolt.prefix.is_there() &&
        passes_on(before_bolt, plan, shipped.bound, context))
      throw blame_bolt(*error);
    raise_unless_allowed(*error, shipped.bound, ExitCode::GateFailed, context);
    return {};
  }
};

} // namespace

StepId add_check(Plan& plan, const Shipment& shipment, const Workload& workload,
                 const StepId& verify) {
  Step step{"check." + workload.name, {shipment.prepared}, {verify}};
  shipment.wait_for_builds(step, reaches_into_the_tree(plan, workload) ||
                                     std::holds_alternative<BuildWork>(workload.work));
  return plan.graph.add(step, [&plan, &workload, shipment, id = step.id](const Results& results) {
    const Sandbox sandbox{plan, id};
    const Variant tree = tree_variant(plan, shipment.chosen(results).tree, results);
    return Check{plan, control_before_bolt(tree, shipment.before_bolt(results)),
                 sandbox.bind(Role::Check, workload, tree, shipment.prefix(results))};
  });
}

} // namespace pgo_build
