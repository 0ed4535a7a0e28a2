#include "pgo_build/ship/check.hpp"

#include "pgo_build/ship/sandbox.hpp"
#include "pgo_build/workload/variants.hpp"

namespace pgo_build {
namespace {

struct Check {
  Sandbox sandbox;
  const Workload& workload;
  Variant tree;
  Prefix before_bolt;
  CopyRun shipped;

  [[nodiscard]] Commands preview() const { return preview_workload(shipped.bound, Recorder()); }
  [[nodiscard]] Demand demand() const { return shipped.bound.demand(); }
  static Runs runs() { return Runs::Always; }
  void describe(Inputs& inputs) const { shipped.bound.describe(inputs); }

  Outcome<> run(StepContext& context) const {
    const std::optional<Error> error = shipped.run(context).failure;
    if (!error)
      return {};
    if (!workload.allow_failure && !before_bolt.root.empty() &&
        !OutFolder::is_discarded(before_bolt.root)) {
      context.log("it failed; repeating it on the files from before BOLT");
      const Sandbox aside{sandbox.plan, sandbox.step + ".control"};
      if (!aside.bind(Role::Check, workload, tree, before_bolt).run(context).failure)
        throw blame_bolt(*error);
    }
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
    return Check{sandbox, workload, tree, shipment.before_bolt(results),
                 sandbox.bind(Role::Check, workload, tree, shipment.prefix(results))};
  });
}

} // namespace pgo_build
