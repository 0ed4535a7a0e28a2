// Which training workloads are rehearsed.
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/ship/rehearsal.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace pgo_build {
namespace {

constexpr double slow_seconds = 10;

/// Where the recorder cannot tell, a workload is taken to run the programs that it names, or all if
/// it names none, and every library.
Strings reached_by(const Workload& workload, const Trained& trained, const BuiltTree& built,
                   const Strings& shipped) {
  Strings reached = shipped;
  const Strings named = uses_of(workload).targets;
  std::erase_if(reached, [&](const std::string& name) {
    const auto target = built.targets.find(name);
    if (target == built.targets.end() || target->second.type != TargetKind::Program)
      return trained.ran && target != built.targets.end() && target->second.is_loadable() &&
             !contains(*trained.ran, name);
    return trained.ran ? !contains(*trained.ran, name) : !named.empty() && !contains(named, name);
  });
  return reached;
}

Strings named_by_gates(const Pipeline& pipeline) {
  Strings names;
  for (const std::vector<Workload>* gates : {&pipeline.check, &pipeline.benchmark})
    for (const Workload& workload : *gates)
      if (!workload.allow_failure)
        append_new(names, uses_of(workload).targets);
  return names;
}

} // namespace

std::vector<PassedTraining> quickest_cover(const std::vector<PassedTraining>& passed,
                                           const Strings& targets, const Strings& tried_otherwise) {
  // Finer times would let noise choose, and another choice repeats the rehearsal.
  std::multimap<double, PassedTraining> by_time;
  for (const PassedTraining& training : passed)
    by_time.emplace(std::floor(training.seconds / slow_seconds), training);
  std::vector<PassedTraining> chosen;
  Strings left = targets;
  for (const auto& [tens, training] : by_time) {
    if (training.seconds > slow_seconds)
      std::erase_if(left, [&](const std::string& name) { return contains(tried_otherwise, name); });
    if (std::erase_if(
            left, [&](const std::string& name) { return contains(training.reached, name); }) > 0)
      chosen.push_back(training);
  }
  return chosen;
}

void wait_for_training(const Plan& plan, Step& step) {
  for (const TrainingRun& run : plan.trainings) {
    step.needs.push_back(run.step); // Other input gives another profile.
    if (std::ranges::count(step.waits(), run.tree.build.name, &StepId::name) == 0)
      step.after.push_back(run.tree.build);
  }
}

std::vector<PassedTraining> choose_rehearsal(const Plan& plan, const Prefix& prefix,
                                             const Results& results) {
  Strings shipped;
  for (const auto& [name, file] : prefix.target_files())
    shipped.push_back(name);
  // final.verify puts such a product to work, and its training takes minutes.
  const bool verified = plan.project->traits().runs_from_prefix;
  std::map<std::string, BuiltTree> trees;
  std::vector<PassedTraining> passed;
  for (const TrainingRun& run : plan.trainings) {
    const Trained trained = results.has(run.step) ? results[run.step] : Trained{.failed = true};
    if (trained.failed || trained.empty)
      continue;
    if (!trees.contains(run.tree.name))
      trees[run.tree.name] = results[run.tree.build];
    auto same = std::ranges::find_if(passed, [&](const PassedTraining& earlier) {
      return earlier.run->workload.name == run.workload.name;
    });
    if (same == passed.end())
      same = passed.insert(same, {&run, trained.seconds});
    append_new(same->reached, reached_by(run.workload, trained, trees[run.tree.name], shipped));
  }
  return quickest_cover(passed, shipped,
                        verified ? shipped : named_by_gates(plan.request.pipeline));
}

Workload with_time_limit(const PassedTraining& training) {
  Workload workload = training.run->workload;
  workload.allow_failure = false;
  if (!workload.timeout_seconds && training.seconds > 0)
    workload.timeout_seconds = 60 * std::ceil(1 + training.seconds / 6);
  return workload;
}

} // namespace pgo_build
