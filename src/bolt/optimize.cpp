#include "pgo_build/bolt/rewrite.hpp"
#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/support/quote.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

struct BoltOptimize {
  Rewriter rewriter;
  Prefix input;
  BoltTargets targets;
  fs::path profiles;

  [[nodiscard]] Commands preview() const {
    Commands commands;
    for (const std::string& target : targets.chosen)
      commands.push_back(
          rewriter.command_for("<the installed " + target + ">", profile_of(target)));
    return commands;
  }

  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    inputs.files("llvm-bolt", {rewriter.bolt.program});
    inputs.value("--bolt-arg", shell_join(rewriter.args));
    if (!rewriter.debug.is_wanted)
      inputs.value("the need for debug info", "none");
    inputs.value("the list of targets", join(targets.all(), " "));
    input.describe(inputs);
  }

  Outcome<BoltedPrefix> run(StepContext& context) const {
    BoltedPrefix prefix{input.linked_at(rewriter.root, context.out()), {}, rewriter.args};
    for (const std::string& target : targets.all())
      targets.attempt(target, context, [&] { add(target, prefix, context); });
    if (prefix.files.empty() && rewriter.stored)
      throw failure("there is no BOLT profile for " + join(targets.chosen, ", "),
                    "give it the bolt_profile/ folder of this project");
    if (prefix.files.empty())
      throw Skipped("BOLT has nothing to rewrite, so the build from before it ships");
    prefix.measure();
    return {.result = prefix, .outputs = {rewriter.root}};
  }

private:
  [[nodiscard]] fs::path profile_of(const std::string& target) const {
    return profiles / bolt_profile_name(target);
  }

  void add(const std::string& target, BoltedPrefix& prefix, StepContext& context) const {
    std::vector<BoltedFile> files;
    if (fs::exists(profile_of(target)))
      files = rewriter.rewrite(target, prefix.file_of(target), profile_of(target), context);
    if (files.empty() && contains(targets.chosen, target))
      context.warn(fmt::format("no workload gave BOLT a profile for \"{}\", so it ships without "
                               "BOLT; add one that uses it",
                               target));
    prefix.files.insert(prefix.files.end(), files.begin(), files.end());
  }
};

} // namespace

StepRef<BoltedPrefix> add_bolt_optimize(Plan& plan, const BoltJob& job, const StepId& merge,
                                        bool stored) {
  const Candidate& input = job.input;
  Step step = job.step(plan, "optimize", {*input.prefix, merge}, {input.tree.build});
  if (contains(plan.tools.to_build, "llvm-bolt"))
    step.needs = plan.with_compiler(step.needs);
  const Toolchain& compiler = plan.tools.compiler;
  const bool infers = plan.request.bolt.infer_stale && !plan.request.bolt.use_profile.empty();
  Strings defaults = bolt_optimize_defaults(plan.project->traits().is_llvm);
  if (infers)
    defaults = override_options(defaults, {"-infer-stale-profile", "-stale-threshold=100"});
  const Rewriter rewriter{
      .bolt = plan.tools.bolt,
      .args = override_options(defaults, plan.request.pipeline.bolt_args),
      .root = plan.layout.prefix(job.name),
      .threads = bolt_threads(plan),
      .stored = stored,
      .infers = infers,
      .debug = {find_llvm_binutil("llvm-objcopy", plan.tools.host.value_or(compiler)),
                input.tree.path, plan.layout.result(step.id), !compiler.is_clang(),
                wants_debug_info(plan.request)}};
  StepRef<BoltedPrefix> added = plan.graph.add(step, [=, &plan](const Results& results) {
    const Prefix prefix = results[*input.prefix];
    return BoltOptimize{rewriter, prefix, bolt_targets(plan, results[input.tree.build], prefix),
                        plan.layout.result(merge.name)};
  });
  plan.graph.add(Disposable{{added}, {rewriter.root}});
  return added;
}

} // namespace pgo_build
