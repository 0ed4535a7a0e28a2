#include "pgo_build/actions/bolt_steps.hpp"
#include "pgo_build/profile/profile.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

class BoltMergeAction final : public Action, BoltMerge {
public:
  explicit BoltMergeAction(BoltMerge settings) : BoltMerge(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    Commands commands;
    for (const std::string& target : targets) {
      const std::string name = bolt_profile_name(target);
      Command command{.args = {"pgo-build", "profile", "merge"}, .cwd = output.parent_path()};
      for (const BoltProfiles& source : sources)
        command.args.push_back(
            fmt::format("--weighted-input={},{}", source.weight, (source.folder / name).string()));
      append(command.args, {"-o", output / name});
      commands.push_back(std::move(command));
    }
    return commands;
  }

  void describe(Inputs& inputs) const override {
    inputs.value("the list of targets", join(targets, " "));
    inputs.value("the published folder", published);
    for (const BoltProfiles& source : sources) {
      inputs.value("the weight of " + source.title, std::to_string(source.weight));
      inputs.file(source.folder);
    }
  }

  Outcome run(StepContext& context) override {
    make_empty(output);
    Strings without;
    for (const std::string& target : targets)
      if (!merge_for(target, context))
        without.push_back(target);
    if (without.size() == targets.size())
      throw bad_input("there is no BOLT profile for " + join(targets, ", "),
                      "train with a workload that runs it, or give --use-bolt-profile the "
                      "bolt_profile/ folder of this project",
                      {"looked for: " + bolt_profile_name(targets.front())});
    Outcome outcome{.outputs = {output}};
    for (const fs::path& file : files_under(output))
      outcome.facts["hashes"][file.filename().string()] = context.hashes().of(file);
    for (const std::string& target : published.empty() ? Strings() : targets) {
      const std::string name = bolt_profile_name(target);
      fs::remove(published / name);
      if (!contains(without, target))
        publish_copy(output / name, outcome.outputs.emplace_back(published / name));
    }
    return outcome;
  }

private:
  bool merge_for(const std::string& target, StepContext& context) const {
    const std::string name = bolt_profile_name(target);
    std::vector<WeightedInput> inputs;
    for (const BoltProfiles& source : sources)
      if (fs::exists(source.folder / name))
        inputs.push_back({source.weight, source.folder / name});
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

std::unique_ptr<Action> make_action(BoltMerge settings) {
  return std::make_unique<BoltMergeAction>(std::move(settings));
}

} // namespace pgo_build
