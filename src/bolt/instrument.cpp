#include "pgo_build/bolt/selection.hpp"
#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/workload/variants.hpp"

namespace pgo_build {
namespace {

struct BoltInstrument {
  Bolt bolt;
  BoltTargets targets;
  BoltFiles files;
  /// If it has a root, `files` are in it, and a second copy of it gets the instrumented ones.
  Prefix prefix;
  fs::path output;
  fs::path raw; ///< They write to a folder for each target below this one.
  Strings args;
  bool continuous = false;
  std::optional<unsigned> threads;
  /// If it is given, functions that never ran in this PGO profile get no counters.
  fs::path counters;
  fs::path llvm_profdata;

  [[nodiscard]] Commands preview() const {
    Commands commands;
    for (const auto& [target, file] : files)
      commands.push_back(command_for(target, file));
    return commands;
  }

  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    inputs.files("llvm-bolt", {bolt.program});
    inputs.value("--bolt-instrument-arg", shell_join(options("")));
    for (const auto& [target, file] : files)
      inputs.value("the file of " + target, file);
  }

  Outcome<Instrumented> run(StepContext& context) const {
    context.out().make_empty(output);
    if (!prefix.root.empty())
      link_tree(prefix.root, output);
    BoltFiles instrumented;
    std::optional<BoltSelection> selection;
    if (!counters.empty())
      selection.emplace(counters, ProfileTools{context, llvm_profdata});
    for (const std::string& target : targets.all())
      targets.attempt(target, context,
                      [&] { instrumented[target] = instrument(target, selection, context); });
    return {.result = {instrumented}, .outputs = {output}};
  }

private:
  /// Returns the instrumented file.
  fs::path instrument(const std::string& target, const std::optional<BoltSelection>& selection,
                      StepContext& context) const {
    const fs::path file = real_path(files.at(target));
    require_bolt_input(target, file);
    if (selection)
      write_file(selected(target), selection->list_for(file));
    call_bolt(command_for(target, file), target,
              "try --bolt=perf, or add --bolt-optional to ship the build from before BOLT",
              context);
    if (!is_elf(unfinished()) || !read_elf(unfinished()).sections.contains(".bolt.instr.counters"))
      throw failure("llvm-bolt succeeded, but did not instrument " + target,
                    "check each --bolt-instrument-arg");
    fs::path place = prefix.root.empty() ? output / safe_file_name(target)
                                         : output / prefix.target_files().at(target);
    take_bolt_output(unfinished(), file, real_path(place));
    return place;
  }

  [[nodiscard]] fs::path unfinished() const { return output / "unfinished"; }

  [[nodiscard]] fs::path selected(const std::string& target) const {
    return output / (safe_file_name(target) + ".functions");
  }

  [[nodiscard]] Strings options(const std::string& target) const {
    Strings defaults{"-instrumentation-file=" + bolt_raw_file(raw, target).string()};
    // Without a file for each process, the last one to end wins. BOLT cannot name them in
    // continuous mode, so there the recorder does.
    if (continuous)
      append(defaults, {"-instrumentation-sleep-time=1", "-instrumentation-no-counters-clear"});
    else
      defaults.emplace_back("-instrumentation-file-append-pid");
    if (!counters.empty())
      defaults.push_back("-funcs-file-no-regex=" + selected(target).string());
    return override_options(defaults, args);
  }

  [[nodiscard]] Command command_for(const std::string& target, const fs::path& file) const {
    Command command{.args = {bolt.program, file, "-instrument", "-o", unfinished()}, .cwd = output};
    append(command.args, options(target));
    if (threads)
      command.args.push_back("-thread-count=" + std::to_string(*threads));
    return command;
  }
};

} // namespace

StepRef<Instrumented> add_bolt_instrument(Plan& plan, const BoltJob& job, const StepId& preflight) {
  const ProductTraits traits = plan.project->traits();
  const Candidate& input = job.input;
  StepId source = input.tree.build;
  StepId earlier = *input.prefix;
  if (traits.runs_from_prefix)
    std::swap(source, earlier);
  Step step = job.step(plan, "instrument", plan.with_compiler({preflight, source}), {earlier});
  BoltInstrument common{.bolt = plan.tools.bolt,
                        .output = plan.layout.result(step.id),
                        .raw = plan.layout.raw(step.id),
                        .args = plan.request.pipeline.bolt_instrument_args,
                        .continuous = plan.request.pipeline.continuous,
                        .threads = bolt_threads(plan)};
  if (const auto& profile = input.settings.profile;
      traits.pgo_training_covers_bolts && profile && profile->tells_what_ran) {
    step.needs.push_back(profile->step);
    common.counters = profile->file;
    common.llvm_profdata = plan.tools.compiler.profdata;
  }
  StepRef<Instrumented> added = plan.graph.add(step, [=, &plan](const Results& results) {
    BoltInstrument work = common;
    const Variant variant = tree_variant(plan, input.tree, results);
    if (traits.runs_from_prefix)
      work.prefix = results[*input.prefix];
    work.targets = bolt_targets(plan, variant.built, results[*input.prefix]);
    for (const std::string& name : work.targets.all())
      work.files[name] = work.prefix.root.empty()
                             ? variant.files.at(name)
                             : work.prefix.root / work.prefix.target_files().at(name);
    return work;
  });
  plan.graph.add(Disposable{{added}, {common.output}});
  return added;
}

} // namespace pgo_build
