#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/profile/profile.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

struct BoltMerge {
  std::vector<BoltProfiles> sources;
  Strings targets;
  fs::path output;
  fs::path published;

  [[nodiscard]] Commands preview() const {
    Commands commands;
    for (const std::string& target : targets) {
      Command command{.args = {"pgo-build", "profile", "merge"}, .cwd = output.parent_path()};
      for (const BoltProfiles& source : sources)
        command.args.push_back(fmt::format("--weighted-input={},{}", source.weight,
                                           profile_in(source, target).string()));
      append(command.args, {"-o", output / bolt_profile_name(target)});
      commands.push_back(std::move(command));
    }
    return commands;
  }

  void describe(Inputs& inputs) const {
    inputs.value("the list of targets", join(targets, " "));
    inputs.value("the published folder", published);
    for (const BoltProfiles& source : sources) {
      inputs.value("the weight of " + source.title, std::to_string(source.weight));
      inputs.file(source.folder);
    }
  }

  Outcome<BoltHashes> run(StepContext& context) const {
    context.out().make_empty(output);
    for (const BoltProfiles& source : sources)
      require_usable(source);
    Strings without;
    for (const std::string& target : targets)
      if (!merge_for(target, context))
        without.push_back(target);
    if (without.size() == targets.size())
      throw failure("no workload gave BOLT a profile for " + join(targets, ", "),
                    "correct the workloads that failed");
    Outcome<BoltHashes> outcome{.outputs = {output}};
    for (const fs::path& file : files_under(output))
      outcome.result.hashes[file.filename().string()] = context.hashes().of(file);
    for (const std::string& target : published.empty() ? Strings() : targets) {
      const std::string name = bolt_profile_name(target);
      context.out().discard(published / name);
      if (!contains(without, target))
        publish_copy(output / name, outcome.outputs.emplace_back(published / name));
    }
    return outcome;
  }

private:
  /// A file given by itself is the only target's profile, or else goes by its name.
  [[nodiscard]] fs::path profile_in(const BoltProfiles& source, const std::string& target) const {
    const std::string name = bolt_profile_name(target);
    const bool is_it = fs::is_regular_file(source.folder) &&
                       (targets.size() == 1 || source.folder.filename() == name);
    return is_it ? source.folder : source.folder / name;
  }

  void require_usable(const BoltProfiles& source) const {
    Strings names;
    for (const std::string& target : targets) {
      if (!source.stored || fs::exists(profile_in(source, target)))
        return;
      names.push_back(bolt_profile_name(target));
    }
    throw bad_input(
        fmt::format("{} has no BOLT profile for {}", source.title, join(targets, ", ")),
        "give it the bolt_profile/ folder of this project",
        {fmt::format("looked for {} in {}", join(names, ", "), source.folder.string())});
  }

  bool merge_for(const std::string& target, StepContext& context) const {
    const std::string name = bolt_profile_name(target);
    std::vector<WeightedInput> inputs;
    for (const BoltProfiles& source : sources)
      if (const fs::path file = profile_in(source, target); fs::exists(file))
        inputs.push_back({source.weight, file});
    if (inputs.empty())
      return false;
    const ProfileTools tools{context, {}};
    merge_profiles(inputs, output / name, tools);
    const ProfileSummary summary = summarize_profile(output / name, tools);
    if (summary.kind != "bolt" || summary.total_count == 0)
      throw bad_input(fmt::format("the BOLT profile of \"{}\" is empty", target), "train again",
                      {"file: " + inputs.front().path.string()});
    return true;
  }
};

} // namespace

StepRef<BoltHashes> add_bolt_merge(Plan& plan, Step step, const std::vector<BoltProfiles>& sources,
                                   const std::optional<Tree>& tree, const fs::path& published) {
  if (tree)
    step.after.push_back(tree->build);
  return plan.graph.add(step, [=, &plan, id = step.id](const Results& results) {
    return BoltMerge{sources, bolt_targets(plan, tree ? results[tree->build] : BuiltTree()),
                     plan.layout.result(id), published};
  });
}

} // namespace pgo_build
