#include "pgo_build/bolt/planner.hpp"

#include "pgo_build/bolt/recorders.hpp"
#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/workload/variants.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

bool is_stored_for_bolt(const Workload& workload) {
  return is_stored(workload) && workload.only == TrainOnly::Bolt;
}

/// A product that needs its prefix runs from a second copy of it; any other from its tree.
Variant instrumented_variant(const Plan& plan, const Candidate& input,
                             const StepRef<Instrumented>& step, const Results& results) {
  Variant variant = tree_variant(plan, input.tree, results);
  const ProductTraits traits = plan.project->traits();
  if (!traits.runs_from_prefix) {
    for (const auto& [name, file] : results[step].files)
      variant.swaps[variant.files.at(name)] = file;
    return variant;
  }
  const Prefix plain = results[*input.prefix];
  for (const auto& [name, path] : results.is_dry_run() ? traits.known_files : plain.products)
    variant.files[name] = plan.layout.result(step.name) / path;
  // Each instrumented process writes megabytes as it exits, and a configure starts hundreds.
  variant.probe_prefix = results.is_dry_run() ? fs::path("<the installed toolchain>") : plain.root;
  return variant;
}

/// Adds the training and the merge of its profiles.
StepRef<BoltHashes> train_bolt(Plan& plan, const BoltJob& job, const StepId& preflight,
                               const fs::path& published) {
  const Candidate& input = job.input;
  std::optional<StepRef<Instrumented>> instrument;
  if (plan.tools.bolt_mode == BoltMode::Instrument)
    instrument = add_bolt_instrument(plan, job, preflight);
  const StepIds needs =
      plan.with_compiler({input.tree.build, instrument ? *instrument : preflight});
  const auto variant = [&plan, input, instrument](const Results& results) {
    return instrument ? instrumented_variant(plan, input, *instrument, results)
                      : tree_variant(plan, input.tree, results);
  };
  const RecorderMaker recorder =
      instrument ? bolt_counter_recorder(plan, *instrument) : bolt_sample_recorder(plan);
  const bool uses_prefix = instrument && plan.project->traits().runs_from_prefix;

  Step merge = job.step(plan, "merge", {});
  std::vector<BoltProfiles> profiles;
  for (const Workload& workload : plan.project->training()) {
    const std::string title = fmt::format("\"{}\"", workload.name);
    if (is_stored_for_bolt(workload))
      for (const fs::path& folder : stored_paths(plan, workload))
        profiles.push_back({title, workload.weight, folder, true});
    if (is_stored(workload) || workload.only == TrainOnly::Pgo)
      continue;
    Step train = job.step(plan, "train." + workload.name, needs);
    (uses_prefix ? train.needs : train.after).push_back(*input.prefix);
    profiles.push_back({title, workload.weight, plan.layout.result(train.id)});
    merge.needs.push_back(add_training(plan, train, workload, input.tree, variant, recorder));
  }
  if (profiles.empty())
    throw bad_input("there is no workload to train BOLT with",
                    R"(add one without "only": "pgo", or give --use-bolt-profile)");
  return add_bolt_merge(plan, merge, profiles, input, published);
}

} // namespace

Strings chosen_for_bolt(const Plan& plan) {
  return plan.request.bolt.products.empty() ? plan.project->bolt_products()
                                            : plan.request.bolt.products;
}

Strings BoltTargets::all() const {
  Strings names = chosen;
  append(names, libraries);
  return names;
}

void BoltTargets::attempt(const std::string& target, StepContext& context,
                          const std::function<void()>& work) const {
  try {
    work();
  } catch (const Error& error) {
    if (contains(chosen, target))
      throw;
    context.warn(fmt::format("the library \"{}\" ships without BOLT: {}", target, error.what()));
  }
}

Error nothing_for_bolt() {
  return bad_input("no target is a program or a shared library, which is all that BOLT rewrites",
                   "add one to the targets, as -DBUILD_SHARED_LIBS=ON may, or use --bolt=off");
}

BoltTargets bolt_targets(const Plan& plan, const BuiltTree& built, const Prefix& prefix) {
  BoltTargets targets{loadable_targets(chosen_for_bolt(plan), built)};
  Strings& names = targets.chosen;
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  if (plan.request.bolt.products.empty())
    for (const auto& [name, file] : prefix.libraries)
      targets.libraries.push_back(name);
  if (targets.all().empty())
    throw nothing_for_bolt();
  return targets;
}

BoltPlanner::BoltPlanner(Plan& plan) : plan_(plan) {
  if (!is_on())
    return;
  const BoltOptions& options = plan.request.bolt;
  for (const std::string& name : options.products)
    if (!contains(plan.project->products(), name))
      throw bad_input(fmt::format("--bolt-product {} is not among the targets", name),
                      "choose from: " + join(plan.project->products(), ", "));
  plan.configure_checks.emplace_back(
      [this](const Tree& tree) { return preflight_.emplace(add_bolt_preflight(plan_, tree)); });
  const std::string mode = options.use_profile.empty() ? to_string(plan.tools.bolt_mode) : "stored";
  plan.reporters.emplace_back(
      [mode](RunReport& report, const Results&) { report.bolt_mode = mode; });
  if (options.use_profile.empty())
    return;
  const bool is_export = fs::exists(options.use_profile / "origin.json");
  const fs::path folder = is_export ? options.use_profile / "bolt_profile" : options.use_profile;
  given_profiles_ = add_bolt_merge(plan, BoltJob{"bolt"}.step(plan, "merge", {}),
                                   {{"--use-bolt-profile", 1, folder, true}}, {}, {});
  plan.quick_checks.push_back(*given_profiles_);
}

void BoltPlanner::prepare(Stage& stage) const {
  if (preflight_)
    stage.after.push_back(*preflight_);
  Flags flags = bolt_input_flags(plan_.tools.compiler, plan_.project->traits().is_llvm);
  flags.strip = deferred_strip(plan_);
  // BOLT renumbers the source files of GCC's DWARF 5. -gdwarf-4 itself would turn -g on.
  if (!plan_.tools.compiler.is_clang()) {
    const std::string specs = "-specs=" + plan_.layout.cache_file("gcc-dwarf-4.specs").string();
    flags.add({.compile = {specs}, .lto_link = {specs}});
  }
  stage.completions.emplace_back(
      [flags, preflight = preflight_](StageSpec& spec, const Results& results) {
        if (!preflight || !results.lacks(*preflight))
          spec.flags.add(flags);
      });
}

Candidate BoltPlanner::plan(const Candidate& input, const std::string& name) const {
  const BoltJob job{name, input};
  const fs::path published = name == "bolt" && !given_profiles_ ? plan_.layout.bolt_profile() : "";
  if (!published.empty())
    plan_.will_write(published);
  const StepRef<BoltHashes> profiles =
      given_profiles_ ? *given_profiles_ : train_bolt(plan_, job, *preflight_, published);
  const bool stored =
      given_profiles_ || std::ranges::any_of(plan_.request.pipeline.train, is_stored_for_bolt);
  const StepRef<BoltedPrefix> rewrite = add_bolt_optimize(plan_, job, profiles, stored);
  plan_.reporters.emplace_back([rewrite](RunReport& report, const Results& results) {
    if (results.has(rewrite))
      report.bolt = results[rewrite].files;
  });
  return {name, input.settings, input.tree, rewrite, BoltSteps{profiles, rewrite}};
}

} // namespace pgo_build
