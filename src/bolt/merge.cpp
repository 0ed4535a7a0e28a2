#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/profile/profile.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

struct BoltMerge {
  std::vector<BoltProfiles> sources;
  BoltTargets wanted;
  fs::path output;
  fs::path published;
  bool infer_stale = false;
  Bolt bolt;
  Prefix trained; ///< The files that the profiles are of, if this run made them.
  Strings targets = wanted.all();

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
    if (infer_stale)
      inputs.files("llvm-bolt, for --bolt-infer-stale,", {bolt.program});
    for (const BoltProfiles& source : sources) {
      inputs.value("the weight of " + source.title, std::to_string(source.weight));
      inputs.file(source.folder);
    }
  }

  Outcome<BoltHashes> run(StepContext& context) const {
    context.out().make_empty(output);
    for (const BoltProfiles& source : sources)
      require_usable(source);
    for (const std::string& target : targets)
      if (merge_for(target, context) && infer_stale)
        wanted.attempt(target, context, [&] { add_block_hashes(target, context); });
    Outcome<BoltHashes> outcome{.outputs = {output}};
    for (const fs::path& file : files_under(output))
      outcome.result.hashes[file.filename().string()] = context.hashes().of(file);
    if (published.empty())
      return outcome;
    for (const std::string& target : targets) {
      const fs::path profile = bolt_profile_name(target);
      for (const fs::path& name : {profile, with_block_hashes(profile)}) {
        context.out().discard(published / name);
        if (fs::exists(output / name))
          publish_copy(output / name, outcome.outputs.emplace_back(published / name));
      }
    }
    return outcome;
  }

private:
  [[nodiscard]] bool names_a_library(const fs::path& file) const {
    return contains(wanted.libraries, file.stem().string());
  }

  /// A file given by itself is the only chosen target's profile, or else goes by its name.
  [[nodiscard]] fs::path profile_in(const BoltProfiles& source, const std::string& target) const {
    const std::string name = bolt_profile_name(target);
    const bool is_it = fs::is_regular_file(source.folder) &&
                       (wanted.chosen == Strings{target} ? !names_a_library(source.folder)
                                                         : source.folder.filename() == name);
    return is_it ? source.folder : source.folder / name;
  }

  void require_usable(const BoltProfiles& source) const {
    Strings names;
    for (const std::string& target : trained.root.empty() ? wanted.chosen : targets) {
      if (!source.stored || fs::exists(profile_in(source, target)))
        return;
      names.push_back(bolt_profile_name(target));
    }
    throw bad_input(
        fmt::format("{} has no BOLT profile for {}", source.title, join(targets, ", ")),
        "give it the bolt_profile/ folder of this project",
        {fmt::format("looked for {} in {}", join(names, ", "), source.folder.string())});
  }

  void add_block_hashes(const std::string& target, StepContext& context) const {
    const fs::path profile = output / bolt_profile_name(target);
    if (trained.root.empty()) {
      const fs::path stored = with_block_hashes(profile_in(sources[0], target));
      if (!fs::exists(stored))
        throw bad_input("--bolt-infer-stale needs " + stored.string(),
                        "give that flag to the run that trains BOLT too");
      fs::copy_file(stored, with_block_hashes(profile));
      return;
    }
    // The result holds the file's path as it is given.
    const fs::path file = trained.file_of(target);
    call_bolt({.args = {bolt.program, file.filename(), "-data=" + profile.string(), "-w",
                        with_block_hashes(profile), "-o", "/dev/null"},
               .cwd = file.parent_path()},
              target, "leave out --bolt-infer-stale", context);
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

/// Before the build, nothing tells which libraries will ship.
void add_stored_names(const fs::path& folder, BoltTargets& targets) {
  for (const fs::path& file : files_under(folder))
    if (file.extension() == ".fdata" && !contains(targets.all(), file.stem().string()))
      targets.libraries.push_back(file.stem());
}

} // namespace

StepRef<BoltHashes> add_bolt_merge(Plan& plan, Step step, const std::vector<BoltProfiles>& sources,
                                   const std::optional<Candidate>& input,
                                   const fs::path& published) {
  const bool infers = plan.request.bolt.infer_stale;
  if (input) {
    step.after.push_back(input->tree.build);
    (infers ? step.needs : step.after).push_back(*input->prefix);
  }
  return plan.graph.add(step, [=, &plan, id = step.id](const Results& results) {
    BoltTargets targets =
        input ? bolt_targets(plan, results[input->tree.build], results[*input->prefix])
              : bolt_targets(plan, {}, {});
    if (!input && fs::is_directory(sources[0].folder))
      add_stored_names(sources[0].folder, targets);
    return BoltMerge{sources,
                     targets,
                     plan.layout.result(id),
                     published,
                     infers,
                     plan.tools.bolt,
                     input ? results[*input->prefix] : Prefix()};
  });
}

} // namespace pgo_build
