#include "pgo_build/ship/check.hpp"

#include "pgo_build/workload/run.hpp"
#include "pgo_build/workload/variants.hpp"

namespace pgo_build {
namespace {

struct Check {
  BoundWorkload bound;

  [[nodiscard]] Commands preview() const { return preview_workload(bound, Recorder()); }
  [[nodiscard]] Demand demand() const { return bound.demand(); }
  static Runs runs() { return Runs::Always; }
  void describe(Inputs& inputs) const { bound.describe(inputs); }

  Outcome<> run(StepContext& context) const {
    Recorder none;
    if (const WorkloadResult result = run_workload(bound, none, context); result.failure)
      raise_unless_allowed(*result.failure, bound, ExitCode::GateFailed, context);
    context.out().discard(bound.scratch);
    return {};
  }
};

} // namespace

StepId add_check(Plan& plan, const Shipment& shipment, const Workload& workload,
                 const StepId& verify) {
  Step step{"check." + workload.name, {shipment.prepared}, {verify}};
  const bool needs_tree =
      reaches_into_the_tree(plan, workload) || std::holds_alternative<BuildWork>(workload.work);
  for (const Candidate& candidate : shipment.candidates)
    if (!candidate.bolt)
      (needs_tree ? step.needs : step.after).push_back(candidate.tree.build);
  return plan.graph.add(step, [&plan, &workload, shipment, id = step.id](const Results& results) {
    return Check{bind_workload(
        plan, id, Role::Check, workload,
        prefix_variant(plan, shipment.chosen(results).tree, shipment.prepared, workload, results))};
  });
}

} // namespace pgo_build
