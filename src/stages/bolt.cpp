// The BOLT stage: instrument or sample, train, merge, rewrite.
#include "pgo_build/actions/bolt_recorders.hpp"
#include "pgo_build/actions/bolt_steps.hpp"
#include "pgo_build/stages/pgo_scheme.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* instrument_step = "bolt.instrument";
constexpr const char* bolt_merge_step = "bolt.merge";

Strings chosen_for_bolt(const Plan& plan) {
  return plan.request.bolt_products.empty() ? plan.project->bolt_products()
                                            : plan.request.bolt_products;
}

/// The files to rewrite, in the optimized tree.
BoltFiles bolt_files(const Plan& plan, const Facts& facts) {
  const Variant optimized = tree_variant(plan, "optimized", facts);
  BoltFiles files;
  for (const std::string& name : loadable_targets(chosen_for_bolt(plan), optimized))
    files[name] = optimized.files.at(name);
  if (files.empty())
    throw failure("BOLT rewrites only programs and shared libraries, and no target is one",
                  "leave out --bolt");
  return files;
}

Strings bolt_targets(const Plan& plan, const Facts& facts) {
  Strings names;
  for (const auto& [name, file] : bolt_files(plan, facts))
    names.push_back(name);
  return names;
}

std::optional<unsigned> bolt_threads(const Plan& plan) {
  // BOLT stores its command line in what it writes, so the machine's size must not be in it
  // unasked.
  return plan.request.jobs_given ? std::optional(plan.request.jobs) : std::nullopt;
}

bool is_stored_for_bolt(const Workload& workload) {
  return std::holds_alternative<ProfileWork>(workload.work) && workload.only == TrainOnly::Bolt;
}

bool takes_stored_profiles(const Plan& plan) {
  return !plan.request.use_bolt_profile.empty() ||
         std::ranges::any_of(plan.request.pipeline.train, is_stored_for_bolt);
}

/// True if a function that PGO's training never ran will not run in BOLT's either.
bool counters_tell_what_runs(const Plan& plan) {
  const PgoMode mode = plan.request.pipeline.pgo;
  return plan.project->pgo_training_covers_bolts() && plan.request.trains_pgo() &&
         (mode == PgoMode::Ir || mode == PgoMode::Cs);
}

BoltInstrument instrument_for(const Plan& plan, const Facts& facts) {
  BoltInstrument instrument{.bolt = plan.tools.bolt,
                            .files = bolt_files(plan, facts),
                            .output = plan.layout.result(instrument_step),
                            .raw = plan.layout.raw(instrument_step),
                            .args = plan.request.pipeline.bolt_instrument_args,
                            .continuous = plan.request.pipeline.continuous,
                            .threads = bolt_threads(plan)};
  if (counters_tell_what_runs(plan)) {
    instrument.counters = merged_profile(plan, plan.profile_step);
    instrument.llvm_profdata = plan.tools.compiler.profdata;
  }
  if (plan.project->is_toolchain() && facts.real) {
    instrument.prefix = Prefix::from(facts.of("final.install"));
    for (auto& [name, file] : instrument.files)
      file = instrument.prefix.root / instrument.prefix.products.at(name);
  }
  return instrument;
}

/// A toolchain runs from a second copy of its prefix; any other project from its tree.
Variant bolt_instrumented_variant(const Plan& plan, const Facts& facts) {
  Variant variant = tree_variant(plan, "optimized", facts);
  if (plan.project->is_toolchain()) {
    const fs::path copy = plan.layout.result(instrument_step);
    variant.files["clang"] = copy / "bin/clang";
    const Prefix plain = Prefix::from(facts.of("final.install"));
    for (const auto& [name, path] : plain.products)
      variant.files[name] = copy / path;
    // Each instrumented process writes megabytes as it exits, and a configure starts hundreds.
    variant.probe_prefix = facts.real ? plain.root : fs::path("<the installed toolchain>");
  } else if (facts.real) {
    for (const auto& [name, file] : facts.of(instrument_step).at("files").items())
      variant.swaps[variant.files.at(name)] = file.get<std::string>();
  }
  return variant;
}

std::unique_ptr<Recorder> bolt_recorder(const Plan& plan, const BoundWorkload& bound,
                                        const fs::path& raw) {
  const Strings targets = loadable_targets(chosen_for_bolt(plan), *bound.variant);
  if (plan.tools.bolt_mode == BoltMode::Instrument)
    return make_recorder(BoltCounters{bound.title(), targets, plan.layout.raw(instrument_step),
                                      plan.request.pipeline.continuous});
  BoltSamples samples{
      .bolt = plan.tools.bolt, .raw = raw, .branch_stacks = plan.tools.bolt_mode == BoltMode::Lbr};
  for (const std::string& name : targets)
    samples.files[name] = bound.variant->files.at(name);
  return make_recorder(samples);
}

/// Returns where each workload's profiles will be, and adds the steps that make them to `steps`.
std::vector<BoltProfiles> add_bolt_training(Plan& plan, Strings& steps) {
  const bool optional = plan.request.bolt_optional;
  const bool instruments = plan.tools.bolt_mode == BoltMode::Instrument;
  Strings needs = plan.with_compiler({"optimized.build"});
  if (instruments) {
    Strings inputs{"bolt.preflight",
                   plan.project->is_toolchain() ? "final.install" : "optimized.build"};
    if (counters_tell_what_runs(plan))
      inputs.push_back(plan.profile_step);
    plan.graph.add(Step{
        .id = instrument_step,
        .needs = plan.with_compiler(inputs),
        .make = [&plan](const Facts& facts) { return make_action(instrument_for(plan, facts)); },
        .after = {"final.install"},
        .optional = optional});
    plan.graph.add(Disposable{{instrument_step}, {plan.layout.result(instrument_step)}});
  }
  needs.emplace_back(instruments ? instrument_step : "bolt.preflight");
  if (instruments && plan.project->is_toolchain())
    needs.emplace_back("final.install");

  std::vector<BoltProfiles> profiles;
  for (const Workload& workload : plan.project->training()) {
    const std::string title = fmt::format("\"{}\"", workload.name);
    if (is_stored_for_bolt(workload))
      for (const fs::path& folder : stored_paths(plan, workload))
        profiles.push_back({title, workload.weight, folder, true});
    if (std::holds_alternative<ProfileWork>(workload.work) || workload.only == TrainOnly::Pgo)
      continue;
    const std::string& id = steps.emplace_back("bolt.train." + workload.name);
    profiles.push_back({title, workload.weight, plan.layout.result(id)});
    add_training_step(
        plan, {.id = id, .needs = needs, .after = {"final.install"}, .optional = optional},
        workload,
        [&plan, instruments](const Facts& facts) {
          return instruments ? bolt_instrumented_variant(plan, facts)
                             : tree_variant(plan, "optimized", facts);
        },
        [&plan](const BoundWorkload& bound, const fs::path& raw) {
          return bolt_recorder(plan, bound, raw);
        });
  }
  if (profiles.empty())
    throw bad_input("there is no workload to train BOLT with",
                    R"(add one without "only": "pgo", or give --use-bolt-profile)");
  return profiles;
}

} // namespace

void plan_stored_bolt_profile(Plan& plan) {
  if (plan.tools.bolt_mode == BoltMode::Off)
    return;
  for (const std::string& name : plan.request.bolt_products)
    if (!contains(plan.project->products(), name))
      throw bad_input(fmt::format("--bolt-product {} is not among the targets", name),
                      "choose from: " + join(plan.project->products(), ", "));
  if (plan.request.use_bolt_profile.empty())
    return;
  const BoltMerge load{.sources = {{"--use-bolt-profile", 1, plan.request.use_bolt_profile, true}},
                       .targets = chosen_for_bolt(plan),
                       .output = plan.layout.result(bolt_merge_step)};
  plan.graph.add(Step{.id = bolt_merge_step,
                      .make = [load](const Facts&) { return make_action(load); },
                      .optional = plan.request.bolt_optional});
  plan.quick_checks.emplace_back(bolt_merge_step);
}

void plan_bolt(Plan& plan) {
  if (plan.tools.bolt_mode == BoltMode::Off)
    return;
  if (plan.request.use_bolt_profile.empty()) {
    Step merge{
        .id = bolt_merge_step, .after = {"final.install"}, .optional = plan.request.bolt_optional};
    merge.make = [&plan, sources = add_bolt_training(plan, merge.needs)](const Facts& facts) {
      return make_action(BoltMerge{sources, bolt_targets(plan, facts),
                                   plan.layout.result(bolt_merge_step),
                                   plan.layout.bolt_profile()});
    };
    plan.graph.add(std::move(merge));
    plan.will_write(plan.layout.bolt_profile());
  }
  const Strings needs{"final.install", bolt_merge_step};
  plan.graph.add(
      Step{.id = "bolt.optimize",
           .needs = plan.tools.bolt_from_stage1 ? plan.with_compiler(needs) : needs,
           .make =
               [&plan](const Facts& facts) {
                 return make_action(BoltOptimize{
                     .bolt = plan.tools.bolt,
                     .input = Prefix::from(facts.of("final.install")),
                     .targets = bolt_targets(plan, facts),
                     .profiles = plan.layout.result(bolt_merge_step),
                     .args = override_options(bolt_optimize_defaults(plan.project->is_toolchain()),
                                              plan.request.pipeline.bolt_args),
                     .root = plan.layout.prefix("bolt"),
                     .threads = bolt_threads(plan),
                     .stored = takes_stored_profiles(plan)});
               },
           .optional = plan.request.bolt_optional});
  plan.graph.add(Disposable{{"bolt.optimize"}, {plan.layout.prefix("bolt")}});
}

} // namespace pgo_build
