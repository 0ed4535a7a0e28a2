#include "pgo_build/ship/rehearsal.hpp"

#include "pgo_build/ship/sandbox.hpp"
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
struct Scene {
  Workload workload;
  Variant trained; ///< The tree in which it passed.
  Variant host;    ///< The tree that lends its helpers.
};

struct Rehearsal {
  Sandbox sandbox;
  std::vector<Scene> scenes;
  Prefix shipped;
  Prefix before_bolt; ///< Without a root if BOLT's files do not ship.

  [[nodiscard]] Commands preview() const {
    return {{.args = {"<the quickest training workload of each shipped file>"},
             .cwd = sandbox.plan.layout.out}};
  }
  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    for (const Scene& scene : scenes)
      sandbox.bind(Role::Training, scene.workload, scene.host, shipped).describe(inputs);
  }

  Outcome<> run(StepContext& context) const {
    if (scenes.empty())
      context.log("there is no training workload to repeat");
    for (const Scene& scene : scenes) {
      const bool uses_host = reaches_into_the_tree(sandbox.plan, scene.workload) ||
                             std::holds_alternative<BuildWork>(scene.workload.work);
      if (uses_host && OutFolder::is_discarded(scene.host.tree))
        context.log("--low-disk deleted what " + scene.workload.name + " needs");
      else if (const WorkloadResult result = attempt(scene, scene.host, shipped, context);
               result.failure)
        judge(scene, result, context);
    }
    return {};
  }

private:
  WorkloadResult attempt(const Scene& scene, const Variant& tree, const Prefix& prefix,
                         StepContext& context, bool from_tree = false) const {
    return sandbox.bind(Role::Training, scene.workload, tree, prefix, from_tree).run(context);
  }

  /// Why the failure need not be the shipped files' fault; empty if it is theirs.
  std::string excuse(const Scene& scene, bool crashed, StepContext& context) const {
    const bool can_compare = !OutFolder::is_discarded(scene.trained.tree);
    if (can_compare && attempt(scene, scene.trained, {}, context).failure)
      return "it now fails on the build that it trained too, so it may work only once, or only "
             "while counts are written";
    if (crashed)
      return "";
    if (!can_compare)
      return "--low-disk deleted the build that it trained, which could tell why";
    if (!sandbox.plan.project->traits().runs_from_prefix &&
        !attempt(scene, scene.trained, shipped, context, true).failure)
      return "it passes with those files inside the build folder, so it may use a file that is not "
             "installed";
    if (training_stage_is_special(sandbox.plan.request.pipeline))
      return "it may need the settings of the instrumented stage";
    return "";
  }

  void judge(const Scene& scene, const WorkloadResult& result, StepContext& context) const {
    const Error& error = *result.failure;
    context.log("it failed; repeating it on other builds, to find out why");
    if (!before_bolt.root.empty() && !OutFolder::is_discarded(before_bolt.root) &&
        !attempt(scene, scene.host, before_bolt, context).failure)
      throw blame_bolt(error);
    const std::string what = std::string(error.what()) + " on the files about to ship";
    const std::string why = excuse(scene, result.crashed, context);
    if (why.empty())
      throw Error(
          ExitCode::GateFailed, what + ", and passed on the build that it trained",
          "look for undefined behaviour (-fsanitize=address,undefined), and at what only the "
          "optimized stage has, such as --lto; --no-rehearsal ships the files anyway",
          error.evidence);
    context.warn(what + "; " + why + ". Add a check that runs them, or --no-rehearsal");
  }
};

} // namespace

StepId add_rehearsal(Plan& plan, const Shipment& shipment, const StepIds& after) {
  Step step{"final.rehearse", {shipment.prepared}, after};
  shipment.wait_for_builds(step, std::ranges::any_of(plan.trainings, [&](const TrainingRun& run) {
                             return reaches_into_the_tree(plan, run.workload);
                           }));
  wait_for_training(plan, step);
  return plan.graph.add(step, [&plan, shipment, id = step.id](const Results& results) {
    Rehearsal rehearsal{{plan, id}, {}, shipment.prefix(results), shipment.before_bolt(results)};
    const Variant own = tree_variant(plan, shipment.chosen(results).tree, results);
    for (const PassedTraining& training : choose_rehearsal(plan, rehearsal.shipped, results)) {
      const Variant trained = tree_variant(plan, training.run->tree, results);
      rehearsal.scenes.push_back(
          {with_time_limit(training), trained, has_all_targets_of(own, trained) ? own : trained});
    }
    return rehearsal;
  });
}

} // namespace pgo_build
