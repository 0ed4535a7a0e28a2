#include "pgo_build/ship/rehearsal.hpp"

#include "pgo_build/build/culprit.hpp"
#include "pgo_build/ship/blame_bolt.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

bool has_all_targets_of(const Variant& tree, const Variant& other) {
  return std::ranges::all_of(other.files,
                             [&](const auto& target) { return tree.files.contains(target.first); });
}

bool training_stage_is_special(const Pipeline& pipeline) {
  const auto own = pipeline.stages.find(StageKind::Instrumented);
  return own != pipeline.stages.end() &&
         !(own->second.defines.empty() && own->second.caches.empty() &&
           own->second.cflags.empty() && own->second.ldflags.empty());
}

/// One workload, and the builds that it can be tried on.
struct RehearsedWorkload {
  Workload workload;
  Variant trained;            ///< The tree in which it passed.
  Variant host;               ///< The tree that lends its helpers.
  std::string trained_output; ///< Its hash.
  std::optional<Variant> baseline;
};

struct Rehearsal {
  Sandbox sandbox;
  std::vector<RehearsedWorkload> workloads;
  Prefix shipped;
  Prefix before_bolt; ///< Without a root if BOLT's files do not ship.
  Prefix unstripped;
  Tree tree;   ///< The one that `shipped` was made from.
  Variant own; ///< Its files.

  [[nodiscard]] Commands preview() const {
    return {{.args = {"<the quickest training workload of each shipped file>"},
             .cwd = sandbox.plan.layout.out}};
  }
  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    for (const RehearsedWorkload& one : workloads)
      as_shipped(one).describe(inputs);
  }

  Outcome<> run(StepContext& context) const {
    if (workloads.empty())
      context.log("there is no training workload to repeat");
    for (const RehearsedWorkload& one : workloads) {
      const bool uses_host = reaches_into_the_tree(sandbox.plan, one.workload) ||
                             std::holds_alternative<BuildWork>(one.workload.work);
      if (uses_host && OutFolder::is_discarded(one.host.tree))
        context.log("--low-disk deleted what " + one.workload.name + " needs");
      else if (const WorkloadResult result = as_shipped(one).run(context); result.failure)
        judge(one, result, context);
      else if (one.workload.compares_output() && result.output_hash != one.trained_output)
        compare_output(one, context);
    }
    return {};
  }

private:
  [[nodiscard]] CopyRun as_shipped(const RehearsedWorkload& one) const {
    return sandbox.bind(Role::Training, one.workload, one.host, shipped);
  }

  void compare_output(const RehearsedWorkload& one, StepContext& context) const {
    const Request& request = sandbox.plan.request;
    const Variant& reference = one.baseline ? *one.baseline : one.trained;
    if (OutFolder::is_discarded(reference.tree) ||
        (!one.baseline && training_stage_is_special(request.pipeline)))
      return;
    const auto difference_in = [&](const Variant& host, const Prefix& prefix) {
      return find_output_difference(
          one.workload, sandbox.bind(Role::Training, one.workload, reference, {}).once(context),
          sandbox.bind(Role::Training, one.workload, host, prefix).once(context),
          context.out().root());
    };
    const Strings evidence = difference_in(one.host, shipped);
    if (evidence.empty())
      return;
    const auto differs = [&](const Variant& host, const Prefix& prefix) {
      return !difference_in(host, prefix).empty();
    };
    throw output_differs(title_of(Role::Training, one.workload), "the files about to ship",
                         one.baseline ? "the baseline" : "the build that it trained",
                         find_causes(one, differs, context), evidence);
  }

  /// Goes back from the files about to ship, through BOLT and the install, to the stage's flags.
  Strings find_causes(const RehearsedWorkload& one,
                      const std::function<bool(const Variant&, const Prefix&)>& is_wrong,
                      StepContext& context) const {
    if (sandbox.plan.request.ship.strip && unstripped.is_there() && !is_wrong(one.host, unstripped))
      return {"--strip"};
    if (before_bolt.is_there() && !is_wrong(one.host, before_bolt))
      return {"BOLT"};
    if (OutFolder::is_discarded(tree.path))
      return changes_to_program(sandbox.plan.request);
    Variant in_tree = one.host;
    for (const auto& [target, file] : own.files)
      in_tree.files[target] = file;
    const auto is_wrong_in_tree = [&] { return is_wrong(in_tree, {}); };
    if (!is_wrong_in_tree())
      return {"the install: the program is right in its build folder"};
    return find_culprit(sandbox.plan, tree, is_wrong_in_tree, context);
  }

  void judge(const RehearsedWorkload& one, const WorkloadResult& result,
             StepContext& context) const {
    const Error& error = *result.failure;
    const Request& request = sandbox.plan.request;
    const BoundWorkload failed = as_shipped(one).bound;
    const auto passes = [&](const Control& control) {
      return passes_on(control, sandbox.plan, failed, context);
    };
    if (before_bolt.is_there() && passes(control_before_bolt(one.host, before_bolt)))
      throw blame_bolt(error);
    const std::string what = std::string(error.what()) + " on the files about to ship";
    const auto warn_only = [&](const std::string& why) {
      context.warn(what + "; " + why + ". Add a check that runs them, or --no-rehearsal");
    };
    const auto refusal = [&](const std::string& finding, const std::string& fix) {
      return Error(ExitCode::GateFailed, what + ", and " + finding,
                   fix + "; --no-rehearsal ships the files anyway", error.evidence);
    };
    const bool can_compare = !OutFolder::is_discarded(one.trained.tree);
    if (can_compare && !passes({"the build that it trained", one.trained}))
      return warn_only("it now fails on the build that it trained too, so it may work only once, "
                       "or only while counts are written");
    if (can_compare && !sandbox.plan.project->traits().runs_from_prefix &&
        passes({.name = "the new files in the build folder",
                .tree = one.trained,
                .prefix = shipped,
                .from_tree = true}))
      throw refusal("passes with them inside the build folder",
                    "it uses a file that is not installed: give that an install rule, or list its "
                    "target in \"targets\"");
    if (!result.crashed && training_stage_is_special(request.pipeline))
      return warn_only("it may need the settings of the instrumented stage");
    const auto fails = [&](const Variant& host, const Prefix& prefix) {
      return !passes({"a build with one change less", host, prefix});
    };
    const Strings causes = find_causes(one, fails, context);
    throw refusal("passed on the build that it trained" +
                      (causes.empty() ? "" : "; " + describe_causes(causes)),
                  "look for undefined behaviour (-fsanitize=address,undefined)");
  }
};

} // namespace

StepId add_rehearsal(Plan& plan, const Shipment& shipment, const StepIds& after) {
  Step step{"final.rehearse", {shipment.prepared}, after};
  shipment.wait_for_builds(step, std::ranges::any_of(plan.trainings, [&](const TrainingRun& run) {
                             return reaches_into_the_tree(plan, run.workload);
                           }));
  for (const Candidate& candidate : shipment.candidates)
    step.after.push_back(*candidate.prefix);
  wait_for_training(plan, step);
  return plan.graph.add(step, [&plan, shipment, id = step.id](const Results& results) {
    const Candidate& chosen = shipment.chosen(results);
    const Variant own = tree_variant(plan, chosen.tree, results);
    Rehearsal rehearsal{.sandbox = {plan, id},
                        .shipped = shipment.prefix(results),
                        .before_bolt = shipment.before_bolt(results),
                        .unstripped = results[*chosen.prefix],
                        .tree = chosen.tree,
                        .own = own};
    for (const PassedTraining& training : choose_rehearsal(plan, rehearsal.shipped, results)) {
      const Variant trained = tree_variant(plan, training.run->tree, results);
      rehearsal.workloads.push_back({with_time_limit(training), trained,
                                     has_all_targets_of(own, trained) ? own : trained,
                                     results[training.run->step].output_hash});
      if (const Candidate& first = shipment.candidates.front(); first.name == baseline_name)
        if (const Variant plain = tree_variant(plan, first.tree, results);
            has_all_targets_of(plain, trained))
          rehearsal.workloads.back().baseline = plain;
    }
    return rehearsal;
  });
}

} // namespace pgo_build
