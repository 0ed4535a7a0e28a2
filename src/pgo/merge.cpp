#include "pgo_build/pgo/merge.hpp"

#include "pgo_build/pgo/review.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

// The compiler takes as hot only what makes up the first 99% of the counts.
constexpr double drowning_share = 0.99;
// A program that fails at once leaves counts of about 20; real training leaves thousands or more.
constexpr std::uint64_t least_real_count = 100;

struct TrainedProfile {
  std::string name;
  std::uint64_t weight = 1;
  fs::path path;
  std::optional<Strings> ran;
  bool failed = false;
};

struct MergeProfiles {
  std::vector<TrainedProfile> profiles;
  fs::path first_round;
  MergeRules rules;
  Toolchain toolchain;
  Strings products;          ///< Those that no workload ran are named.
  bool all_must_run = false; ///< That is then an error.
  fs::path output;
  fs::path published;
  fs::path experiment; ///< What the failure of a workload in an earlier run may have left.

  [[nodiscard]] Commands preview() const {
    Commands commands{merge_command(toolchain, inputs(), output)};
    if (!published.empty())
      commands.push_back({.args = {"cp", "-R", output, published}, .cwd = output.parent_path()});
    return commands;
  }

  void describe(Inputs& described) const {
    for (const TrainedProfile& profile : profiles)
      described.value(fmt::format("the weight of \"{}\"", profile.name),
                      std::to_string(profile.weight));
    described.value("--profile-output", published);
    described.value("the list of targets", join(products, " "));
  }

  Outcome<ProfileInfo> run(StepContext& context) const {
    if (profiles.empty())
      throw failure("no training workload left a profile", "correct the workloads that failed");
    const ProfileTools tools{context, toolchain.profdata};
    context.out().discard(experiment);
    check_products(context);
    std::vector<NamedShare> training = judge_training(tools, context);
    context.out().discard(output);
    fs::create_directories(output.parent_path());
    try {
      merge_profiles(inputs(), output, tools);
    } catch (const Error& error) {
      throw failure(name_workloads(error.what()), error.fix, error.evidence);
    }
    if (rules.check)
      rules.check(output);
    Outcome<ProfileInfo> outcome{
        .result = profile_info(summarize_profile(output, tools), output, context),
        .outputs = {output}};
    outcome.result.training = std::move(training);
    if (!published.empty()) {
      // GCC's profile is a folder, which no file can be renamed over.
      const OutFolder& out = context.out();
      if (fs::is_directory(published) && !fs::is_directory(output) && out.is_ours(published)) {
        out.discard(published);
        if (published.parent_path() == out.root())
          out.claim({published.filename()});
      }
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
  std::vector<NamedShare> judge_training(const ProfileTools& tools, StepContext& context) const {
    std::vector<double> counts;
    double total = 0;
    bool any_worked = !first_round.empty();
    for (const TrainedProfile& profile : profiles) {
      const ProfileSummary summary = summarize_profile(profile.path, tools);
      if (!first_round.empty() && summary.context_sensitive_count == 0)
        throw failure(fmt::format("workload \"{}\" left no context-sensitive counts", profile.name),
                      "check that the project keeps the link options that it is given");
      if (first_round.empty() && summary.max_count < least_real_count)
        warn_of_little_work(profile, summary, context);
      any_worked = any_worked || !profile.failed || summary.max_count >= least_real_count;
      total += counts.emplace_back(static_cast<double>(summary.total_count) *
                                   static_cast<double>(profile.weight));
    }
    if (!any_worked)
      throw failure("every training workload failed, and did almost nothing",
                    "read their logs, and give them arguments and input that the program accepts",
                    {fmt::format("the first is \"{}\"", profiles.front().name)});
    if (total == 0)
      throw failure("training counted nothing", "give the workloads real work to do");
    std::vector<NamedShare> shares;
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      const double share = counts[i] / total;
      shares.push_back({profiles[i].name, share});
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
                               profile.name, rules.counts_are_samples ? "sample count" : "count",
                               summary.max_count));
  }
};

} // namespace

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

ProfileInfo profile_info(const ProfileSummary& summary, const fs::path& file,
                         StepContext& context) {
  ProfileInfo info{context.hashes().of(file), summary.flavor};
  for (const FunctionCounts& function : summary.hottest)
    info.hottest.push_back({function.name, function.count});
  return info;
}

Profile add_merge(Plan& plan, const Merge& merge) {
  Step step{merge.id};
  if (merge.rules.first_round)
    step.needs.push_back(merge.rules.first_round->step);
  for (const Merge::Part& part : merge.parts)
    step.needs.push_back(part.step);
  step.needs = plan.with_compiler(step.needs);
  if (merge.tree)
    step.after.push_back(merge.tree->build);
  const auto make = [&plan, merge](const Results& results) {
    MergeProfiles work{.first_round = merge.rules.first_round.value_or(Profile()).file,
                       .rules = merge.rules,
                       .toolchain = plan.tools.compiler,
                       .all_must_run = plan.project->traits().all_must_be_trained,
                       .output = plan.layout.result(merge.id),
                       .published = merge.published,
                       .experiment = tree_without_counters(plan)};
    if (merge.tree)
      work.products = loadable_targets(plan.project->products(), results[merge.tree->build]);
    std::erase_if(work.products, [&](const std::string& name) {
      return contains(plan.request.pipeline.uninstrumented, name);
    });
    for (const Merge::Part& part : merge.parts)
      if (const Trained found = part.run ? results[*part.run] : Trained(); !found.empty)
        work.profiles.push_back({part.name, part.weight,
                                 plan.layout.result(part.step.name) / workload_profile_name,
                                 found.ran, found.failed});
    return work;
  };
  return {plan.graph.add(step, make), plan.layout.result(merge.id)};
}

} // namespace pgo_build
