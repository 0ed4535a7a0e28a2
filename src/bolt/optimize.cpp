#include "pgo_build/bolt/samples_fit.hpp"
#include "pgo_build/bolt/steps.hpp"
#include "pgo_build/pgo/symbols.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/bolt.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* retrain_bolt = "train BOLT again on this build, without --use-bolt-profile";

/// Picks BOLT's figures out of its output.
struct BoltFigures {
  void read(std::string_view line) {
    const Strings words = split(line.substr(0, 200), ' ');
    if (words.size() > 4 && contains(line, "have non-empty execution profile")) {
      *this = {.with_profile = parse_unsigned(words[1]).value_or(0),
               .functions = parse_unsigned(words[4]).value_or(0)};
    } else if (words.size() > 3 && words[1] == ":" && words[2] == "taken" &&
               words[3] == "branches") {
      taken_branches.push_back(parse_unsigned(words[0]).value_or(0));
    }
    if (contains(line, "belong to functions with invalid"))
      stale_ones_are_cold = contains(line, "(0.0%)");
    stale = stale || contains(line, "stale functions exceed");
  }

  std::uint64_t with_profile = 0;
  std::uint64_t functions = 0;
  std::vector<std::uint64_t> taken_branches; ///< Before, then after.
  bool stale = false;
  bool stale_ones_are_cold = false;
};

/// BOLT takes another program's profile without a word, since start-up code always matches.
void require_related(const std::string& target, const fs::path& file, const fs::path& profile,
                     StepContext& context) {
  constexpr double least_share = 0.8;
  if (const double share = share_in_symbols(profile, {file}, {context, {}}); share < least_share)
    throw failure(fmt::format("the BOLT profile of \"{}\" is unrelated to it, or stale: {:.0f}% of "
                              "its counts are in functions that the file lacks",
                              target, 100 * (1 - share)),
                  retrain_bolt);
}

void require_fresh_samples(const std::string& target, const fs::path& file, const fs::path& profile,
                           StepContext& context) {
  constexpr double least_share = 0.9;
  if (const double share = share_on_instructions(profile, file, context); share < least_share)
    throw failure(fmt::format("the BOLT profile of \"{}\" is stale: {:.0f}% of its samples lie at "
                              "no instruction",
                              target, 100 * (1 - share)),
                  retrain_bolt);
}

/// The file, and its copies that other install rules made. Those may differ in their search path.
Paths installed_copies(const fs::path& file, const fs::path& root) {
  const std::string id = read_elf(file).build_id;
  Paths copies = loadable_files(root);
  std::erase_if(copies, [&](const fs::path& other) {
    // Split debug info has the same id, but another size.
    return real_path(other) == file || id.empty() || fs::file_size(other) != fs::file_size(file) ||
           read_elf(other).build_id != id;
  });
  copies.insert(copies.begin(), file);
  return copies;
}

struct BoltOptimize {
  Bolt bolt;
  Prefix input;
  Strings targets;
  fs::path profiles;
  Strings args;
  fs::path root;
  std::optional<unsigned> threads;
  bool stored = false;

  [[nodiscard]] Commands preview() const {
    Commands commands;
    for (const std::string& target : targets)
      commands.push_back(command_for(target, "<the installed " + target + ">"));
    return commands;
  }

  static Demand demand() { return Demand::WholeMachine; }

  void describe(Inputs& inputs) const {
    inputs.files("llvm-bolt", {bolt.program});
    inputs.value("--bolt-arg", shell_join(args));
  }

  Outcome<BoltedPrefix> run(StepContext& context) const {
    BoltedPrefix prefix{input.linked_at(root, context.out()), {}, args};
    for (const std::string& target : targets) {
      if (!fs::exists(profiles / bolt_profile_name(target))) {
        context.warn(fmt::format("no workload gave BOLT a profile for \"{}\", so it ships without "
                                 "BOLT; add one that uses it",
                                 target));
        continue;
      }
      for (const fs::path& file : installed_copies(prefix.file_of(target), root)) {
        const BoltFigures figures = rewrite(target, file, context);
        prefix.files.push_back({file.lexically_relative(root), figures.functions,
                                figures.with_profile, figures.taken_branches});
      }
    }
    if (prefix.files.empty())
      throw failure("there is no BOLT profile for " + join(targets, ", "), retrain_bolt);
    prefix.measure();
    return {.result = prefix, .outputs = {root}};
  }

private:
  [[nodiscard]] fs::path work() const { return root.parent_path(); }
  [[nodiscard]] static fs::path rewritten_name() { return "rewritten"; }

  /// BOLT stores its command line in the file, so equal bytes need relative paths.
  [[nodiscard]] Command command_for(const std::string& target, const fs::path& file) const {
    const fs::path profile = (profiles / bolt_profile_name(target)).lexically_relative(work());
    Command command{
        .args = {bolt.program, file, "-o", rewritten_name(), "-data=" + profile.string()},
        .cwd = work()};
    append(command.args, args);
    if (threads && !contains(join(args, " "), "-thread-count"))
      command.args.push_back("-thread-count=" + std::to_string(*threads));
    return command;
  }

  BoltFigures rewrite(const std::string& target, const fs::path& file, StepContext& context) const {
    require_bolt_input(target, file);
    require_related(target, file, profiles / bolt_profile_name(target), context);
    if (stored)
      require_fresh_samples(target, file, profiles / bolt_profile_name(target), context);
    const fs::path rewritten = work() / rewritten_name();
    context.out().discard(rewritten);
    BoltFigures figures;
    Strings skipped;
    Command command = command_for(target, file.lexically_relative(work()));
    const auto call = [&] {
      skipped = call_bolt(
          command, target,
          "check each --bolt-arg, or add --bolt-optional to ship the build from before BOLT",
          context, [&](std::string_view line) { figures.read(line); });
    };
    try {
      call();
    } catch (const Error& error) {
      if (!figures.stale)
        throw;
      // BOLT's threshold counts functions, however little they ran. A small program passes ours by
      // the C runtime's exit code alone, which differs between a PIE and a fixed address.
      if (!figures.stale_ones_are_cold || !contains(args, default_stale_threshold))
        throw failure(fmt::format("the BOLT profile of \"{}\" is stale", target), retrain_bolt,
                      error.evidence);
      command.args = override_options(command.args, {"-stale-threshold=100"});
      call();
    }
    // In a small interpreter, every sample may lie in the one function that BOLT left alone.
    if (figures.with_profile == 0 && skipped.empty())
      throw failure(
          fmt::format("BOLT found no function of \"{}\" in its profile, which is empty or "
                      "unrelated",
                      target),
          retrain_bolt);
    if (!is_elf(rewritten) || hash_loaded_image(rewritten) == hash_loaded_image(file))
      throw failure("llvm-bolt succeeded, but did not rewrite " + target, "check each --bolt-arg");
    fs::permissions(rewritten, fs::status(file).permissions());
    fs::rename(rewritten, file);
    return figures;
  }
};

} // namespace

StepRef<BoltedPrefix> add_bolt_optimize(Plan& plan, const BoltJob& job, const StepId& merge,
                                        bool stored) {
  const Candidate& input = job.input;
  const fs::path root = plan.layout.prefix(job.name);
  Step step = job.step(plan, "optimize", {*input.prefix, merge}, {input.tree.build});
  if (contains(plan.tools.to_build, "llvm-bolt"))
    step.needs = plan.with_compiler(step.needs);
  StepRef<BoltedPrefix> added = plan.graph.add(step, [=, &plan](const Results& results) {
    const Strings defaults = bolt_optimize_defaults(plan.project->traits().large);
    return BoltOptimize{.bolt = plan.tools.bolt,
                        .input = results[*input.prefix],
                        .targets = bolt_targets(plan, results[input.tree.build]),
                        .profiles = plan.layout.result(merge.name),
                        .args = override_options(defaults, plan.request.pipeline.bolt_args),
                        .root = root,
                        .threads = bolt_threads(plan),
                        .stored = stored};
  });
  plan.graph.add(Disposable{{added}, {root}});
  return added;
}

} // namespace pgo_build
