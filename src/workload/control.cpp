#include "pgo_build/workload/control.hpp"

namespace pgo_build {

bool passes_on(const Control& control, const Plan& plan, const BoundWorkload& failed,
               StepContext& context, Recorder& recorder) {
  context.log("repeating it on " + control.name);
  const Sandbox aside{plan, context.id() + ".control"};
  const CopyRun again =
      aside.bind(failed.role, failed.workload, control.tree, control.prefix, control.from_tree);
  const bool passed = !again.run(context, recorder).failure;
  again.clean_up(context.out());
  return passed;
}

bool passes_on(const Control& control, const Plan& plan, const BoundWorkload& failed,
               StepContext& context) {
  Recorder none;
  return passes_on(control, plan, failed, context, none);
}

} // namespace pgo_build
