#include "pgo_build/ship/bolt_check.hpp"

#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/ship/blame_bolt.hpp"
#include "pgo_build/ship/rehearsal.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

struct BoltCheck {
  Sandbox sandbox;
  std::vector<std::pair<Role, Workload>> workloads;
  Variant tree;
  Prefix before;
  Prefix after;
  fs::path root;

  static Demand demand() { return Demand::WholeMachine; }

  /// A check runs every time, and may start to fail for a reason that nothing shows.
  [[nodiscard]] Runs runs() const {
    return sandbox.plan.request.pipeline.check.empty() ? Runs::WhenStale : Runs::Always;
  }

  void describe(Inputs& inputs) const {
    after.describe(inputs);
    inputs.value("--strip", sandbox.plan.request.ship.strip ? "on" : "off");
    for (const auto& [role, workload] : workloads)
      sandbox.bind(role, workload, tree, after).describe(inputs);
  }

  Outcome<Prefix> run(StepContext& context) const {
    const Prefix tried = after.linked_at(root, context.out());
    strip_prefix(sandbox.plan, tried, context);
    const fs::path work = sandbox.plan.layout.work(sandbox.step);
    context.out().make_empty(work);
    sandbox.plan.project->smoke_test(root, work, context);
    for (const auto& [role, workload] : workloads)
      compare(role, workload, tried, context);
    return {.result = after.linked_at(root, context.out()), .outputs = {root}};
  }

private:
  void compare(Role role, const Workload& workload, const Prefix& tried,
               StepContext& context) const {
    const WorkloadResult result = sandbox.bind(role, workload, tree, tried).run(context);
    if (!result.failure && (role == Role::Check || !workload.compares_output()))
      return;
    const WorkloadResult control = sandbox.bind(role, workload, tree, before).run(context);
    if (control.failure) // The later step will report it.
      return;
    if (result.failure)
      throw blame_bolt(*result.failure, "");
    if (result.output_hash == control.output_hash)
      return;
    if (const Strings evidence = find_output_difference(
            workload, sandbox.bind(role, workload, tree, before).once(context),
            sandbox.bind(role, workload, tree, tried).once(context), context.out().root());
        !evidence.empty())
      throw failure(title_of(role, workload) + " prints other output after BOLT", bolt_fix,
                    evidence);
  }
};

} // namespace

Candidate add_bolt_check(Plan& plan, const Candidate& input, Candidate bolted) {
  if (!plan.request.bolt.optional)
    return bolted;
  const StepRef<Prefix> rewrite = *bolted.prefix;
  Step step{.id = bolted.name + ".try",
            .needs = {rewrite, *input.prefix, input.tree.build},
            .optional = true};
  if (contains(plan.tools.to_build, "llvm-strip"))
    step.needs = plan.with_compiler(step.needs);
  wait_for_training(plan, step);
  const fs::path root = plan.layout.prefix(step.id);
  bolted.prefix = plan.graph.add(step, [=, &plan, id = step.id](const Results& results) {
    BoltCheck check{
        {plan, id},       {},  tree_variant(plan, input.tree, results), results[*input.prefix],
        results[rewrite], root};
    const auto add = [&](Role role, const Workload& workload) {
      const auto is_built = [&](const std::string& name) {
        return check.tree.files.contains(name);
      };
      if (!workload.allow_failure && std::ranges::all_of(uses_of(workload).targets, is_built))
        check.workloads.emplace_back(role, workload);
    };
    if (plan.request.ship.rehearse)
      for (const PassedTraining& training : choose_rehearsal(plan, check.after, results))
        add(Role::Training, with_time_limit(training));
    for (const Workload& workload : plan.request.pipeline.benchmark)
      add(Role::Benchmark, workload);
    for (const Workload& workload : plan.request.pipeline.check)
      add(Role::Check, workload);
    return check;
  });
  plan.graph.add(Disposable{{*bolted.prefix}, {root}});
  return bolted;
}

} // namespace pgo_build
