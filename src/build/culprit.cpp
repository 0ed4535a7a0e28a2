#include "pgo_build/build/culprit.hpp"

#include "pgo_build/build/suspects.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

enum class Change : std::uint8_t { Allocator, Link, Lto, Profile, OwnSettings };

/// In the order in which they are undone.
std::map<Change, std::string> changes_of(const Request& request) {
  const Pipeline& pipeline = request.pipeline;
  std::map<Change, std::string> changes;
  if (!pipeline.allocator.empty() && pipeline.allocator != "system")
    changes[Change::Allocator] = "the allocator " + pipeline.allocator;
  if (pipeline.non_pie || pipeline.static_cxx)
    changes[Change::Link] = "the way of linking";
  if (does_lto(pipeline.lto))
    changes[Change::Lto] = "LTO";
  if (request.uses_pgo())
    changes[Change::Profile] = "the profile";
  if (pipeline.stages.contains(StageKind::Optimized))
    changes[Change::OwnSettings] = "the optimized stage's own settings";
  return changes;
}

bool undo(Change change, const Plan& plan, const Tree& tree, TargetFlags& flags) {
  if (change == Change::Allocator)
    return flags.keep_in_links({"-no-pie", "-static-libstdc++"}, plan.project->products());
  if (change == Change::Link)
    return flags.keep_in_links({}, plan.project->products());
  const std::vector<Suspect> suspects = suspects_of(plan, {.lto = plan.request.pipeline.lto});
  const auto suspect = std::ranges::find(
      suspects, change == Change::Lto ? Suspect::Kind::Lto : Suspect::Kind::Profile,
      &Suspect::kind);
  Strings words;
  std::ranges::copy_if(flags.stage_words(), std::back_inserter(words), suspect->has);
  return !words.empty() &&
         flags.leave_out(words, plan.build_system().model(tree.path)->target_names());
}

} // namespace

Strings changes_to_program(const Request& request) {
  Strings names;
  for (const auto& [change, name] : changes_of(request))
    names.push_back(name);
  return names;
}

Strings find_culprit(const Plan& plan, const Tree& tree, const std::function<bool()>& is_wrong,
                     StepContext& context) {
  Strings left = changes_to_program(plan.request);
  // A search goes on with the tree, and the flags of external projects cannot be changed.
  if (plan.request.tune.enabled || plan.request.pipeline.external_projects ||
      OutFolder::is_discarded(tree.path))
    return left;
  const BuildSystem& system = plan.build_system();
  const std::unique_ptr<TargetFlags> flags = system.target_flags(tree.path, context);
  for (const auto& [change, name] : changes_of(plan.request)) {
    if (left.size() == 1)
      break;
    context.log("building without " + name + ", to see whether that is the cause");
    if (!undo(change, plan, tree, *flags) ||
        !run_experiment(system.build(tree.path, tree.targets, std::to_string(plan.request.jobs)),
                        context))
      break;
    if (!is_wrong())
      return {name};
    std::erase(left, name);
  }
  return left;
}

std::string describe_causes(const Strings& causes) {
  return (causes.size() == 1 ? "the cause is " : "the cause is one of: ") + join(causes, ", ");
}

} // namespace pgo_build
