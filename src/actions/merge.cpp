#include "pgo_build/actions/merge.hpp"

#include "pgo_build/profile/profile.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

// The compiler takes as hot only what makes up the first 99% of the counts.
constexpr double drowning_share = 0.99;
// A program that fails at once leaves counts of about 20; real training leaves thousands or more.
constexpr std::uint64_t least_real_count = 100;

ProfileTools tools_of(const Toolchain& toolchain, Runner& runner) {
  return {runner, toolchain.profdata};
}

Command merge_command(const Toolchain& toolchain, const std::vector<WeightedInput>& inputs,
                      const fs::path& output) {
  Command command{.args = {toolchain.profdata, "merge"}, .cwd = output.parent_path()};
  if (!toolchain.is_clang())
    command.args = {"pgo-build", "profile", "merge"};
  for (const WeightedInput& input : inputs)
    command.args.push_back(
        fmt::format("--weighted-input={},{}", input.weight, input.path.string()));
  append(command.args, {"-o", output});
  return command;
}

Json profile_facts(const ProfileSummary& summary, const fs::path& file, StepContext& context) {
  Json hottest = Json::array();
  for (const FunctionCounts& function : summary.hottest)
    hottest.push_back({{"name", function.name}, {"count", function.count}});
  return {{"hash", context.hashes().of(file)}, {"flavor", summary.flavor}, {"hottest", hottest}};
}

class ImportAction final : public Action, Import {
public:
  explicit ImportAction(Import settings) : Import(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    return {{.args = {"mkdir", "-p", output.parent_path()}, .cwd = "/"},
            merge_command(toolchain, inputs(), output)};
  }

  void describe(Inputs& described) const override {
    described.commands(preview());
    for (const fs::path& path : paths)
      described.file(path);
  }

  Outcome run(StepContext& context) override {
    const ProfileTools tools = tools_of(toolchain, context);
    fs::remove_all(output);
    fs::create_directories(output.parent_path());
    try {
      require_kind();
      merge_profiles(inputs(), output, tools);
    } catch (const Error& error) {
      throw Error(error.code, title + ": " + error.what(), error.fix, error.evidence);
    }
    const ProfileSummary summary = summarize_profile(output, tools);
    if (summary.total_count == 0)
      throw bad_input(title + " has an empty profile", "train again", {paths.front()});
    return {.facts = profile_facts(summary, output, context), .outputs = {output}};
  }

private:
  /// The merge refuses to mix kinds, so the first path speaks for all.
  void require_kind() const {
    const std::string found = profile_kind(paths.front());
    if (found != kind)
      throw bad_input(
          fmt::format("the profile is of the kind \"{}\", but this build with {} needs \"{}\"",
                      found, toolchain.name(), kind),
          "choose the --pgo mode and the --compiler that made the profile");
  }

  [[nodiscard]] std::vector<WeightedInput> inputs() const {
    std::vector<WeightedInput> all;
    for (const fs::path& path : paths)
      all.push_back({1, path});
    return all;
  }
};

class MergeAction final : public Action, Merge {
public:
  explicit MergeAction(Merge settings) : Merge(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    Commands commands{merge_command(toolchain, inputs(), output)};
    if (!published.empty())
      commands.push_back({.args = {"cp", "-R", output, published}, .cwd = output.parent_path()});
    return commands;
  }

  void describe(Inputs& described) const override {
    for (const TrainedProfile& profile : profiles)
      described.value(fmt::format("the weight of \"{}\"", profile.name),
                      std::to_string(profile.weight));
    described.value("--profile-output", published);
    described.value("the list of targets", join(products, " "));
  }

  Outcome run(StepContext& context) override {
    if (profiles.empty())
      throw failure("no training workload left a profile", "correct the workloads that failed");
    const ProfileTools tools = tools_of(toolchain, context);
    check_products(context);
    const Json training = judge_training(tools, context);
    fs::remove_all(output);
    fs::create_directories(output.parent_path());
    try {
      merge_profiles(inputs(), output, tools);
    } catch (const Error& error) {
      throw failure(name_workloads(error.what()), error.fix, error.evidence);
    }
    if (check)
      check(output);
    Outcome outcome{.facts = profile_facts(summarize_profile(output, tools), output, context),
                    .outputs = {output}};
    outcome.facts["training"] = training;
    if (!published.empty()) {
      publish_copy(output, published);
      outcome.outputs.push_back(published);
    }
    return outcome;
  }

private:
  [[nodiscard]] std::vector<WeightedInput> inputs() const {
    std::vector<WeightedInput> all;
    if (!first_round.empty())
      all.push_back({1, first_round});
    for (const TrainedProfile& profile : profiles)
      all.push_back({profile.weight, profile.path});
    return all;
  }

  [[nodiscard]] std::string name_workloads(std::string message) const {
    for (const TrainedProfile& profile : profiles)
      message = replace_all(message, profile.path.string(),
                            fmt::format("the profile of workload \"{}\"", profile.name));
    return message;
  }

  void check_products(StepContext& context) const {
    for (const std::string& product : products) {
      const auto may_have_run = [&](const TrainedProfile& profile) {
        return !profile.ran || contains(*profile.ran, product);
      };
      if (std::ranges::any_of(profiles, may_have_run))
        continue;
      const std::string cause = fmt::format("no training workload ran the target \"{}\"", product);
      const std::string fix = "add a workload that uses it, or take it out of \"targets\"";
      if (all_must_run)
        throw failure(cause, fix);
      context.warn(fmt::format("{}, so it has no profile of its own; {}", cause, fix));
    }
  }

  /// Each workload's share of the counts.
  Json judge_training(const ProfileTools& tools, StepContext& context) const {
    std::vector<double> counts;
    double total = 0;
    for (const TrainedProfile& profile : profiles) {
      const ProfileSummary summary = summarize_profile(profile.path, tools);
      if (!first_round.empty() && summary.context_sensitive_count == 0)
        throw failure(fmt::format("workload \"{}\" left no context-sensitive counts", profile.name),
                      "check that the project keeps the link options that it is given");
      if (first_round.empty() && summary.max_count < least_real_count)
        warn_of_little_work(profile, summary, context);
      total += counts.emplace_back(static_cast<double>(summary.total_count) *
                                   static_cast<double>(profile.weight));
    }
    if (total == 0)
      throw failure("training counted nothing", "give the workloads real work to do");
    Json shares = Json::array();
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      const double share = counts[i] / total;
      shares.push_back({{"name", profiles[i].name}, {"share", share}});
      if (profiles.size() > 1 && share > drowning_share && first_round.empty())
        context.warn(fmt::format("workload \"{}\" has {:.2f}% of the counts and drowns the others; "
                                 "raise their \"weight\", or give it less to do",
                                 profiles[i].name, 100 * share));
    }
    return shares;
  }

  void warn_of_little_work(const TrainedProfile& profile, const ProfileSummary& summary,
                           StepContext& context) const {
    constexpr std::size_t most_named = 10;
    if (context.warnings().size() < most_named)
      context.warn(fmt::format("training workload \"{}\" did almost nothing: its largest {} is {}; "
                               "check in its log that it did real work",
                               profile.name, counts_are_samples ? "sample count" : "count",
                               summary.max_count));
  }
};

} // namespace

std::unique_ptr<Action> make_action(Import settings) {
  return std::make_unique<ImportAction>(std::move(settings));
}

std::unique_ptr<Action> make_action(Merge settings) {
  return std::make_unique<MergeAction>(std::move(settings));
}

} // namespace pgo_build
