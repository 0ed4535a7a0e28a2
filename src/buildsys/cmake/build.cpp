// Asks ninja or make for the targets of a CMake tree.
#include "pgo_build/build/remote.hpp"
#include "pgo_build/build/suspects.hpp"
#include "pgo_build/build/swap.hpp"
#include "pgo_build/build/workarounds.hpp"
#include "pgo_build/buildsys/build_inputs.hpp"
#include "pgo_build/buildsys/cmake/build_share.hpp"
#include "pgo_build/buildsys/cmake/failure_listener.hpp"
#include "pgo_build/buildsys/cmake/system.hpp"
#include "pgo_build/buildsys/cmake/unlisted_inputs.hpp"
#include "pgo_build/buildsys/dates.hpp"
#include "pgo_build/buildsys/dependencies.hpp"
#include "pgo_build/journal/vouchers.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

void collect_test_files(const fs::path& folder, Paths& files) {
  const fs::path script = folder / "CTestTestfile.cmake";
  if (!fs::exists(script))
    return;
  files.push_back(script);
  for_each_line(script, [&](std::string_view line) {
    const Strings parts = split(line, '"');
    if (line.starts_with("subdirs(") && parts.size() > 1)
      collect_test_files(folder / parts[1], files);
    if (line.starts_with("add_test("))
      for (const std::string& part : parts)
        if (contains(part, "/"))
          files.emplace_back(part);
  });
}

/// What the build tool did of its own accord, as after `touch`; empty if it had no effect.
std::string work_found(const Journal& journal, fs::file_time_type since, bool has_other_results) {
  if (const fs::path object = journal.first_compiled_after(since); !object.empty())
    return "the build tool made " + journal.shortened(object).string() + " again";
  return has_other_results ? "the build tool changed a target" : "";
}

struct Build {
  const CmakeSystem& system;
  BuildTool tool;
  fs::path tree;
  Strings targets;
  Strings idle_helpers; ///< Those of `targets` that need no build here if they are programs.
  Strings tests;        ///< What these need is built too.
  Environment env;
  /// It only makes compiles cheaper, so a pasted command needs none of it.
  Environment launcher_env;
  Environment remote_env;   ///< Without it, a pasted command's -j would be too large.
  fs::path own_cache;       ///< A parse cache that no other step reads; may be empty.
  bool for_install = false; ///< Also build what the project's install rules need.
  BuildInputs::Place watched;
  UnlistedInputs::Place unlisted;
  std::vector<Suspect> suspects;
  JobCost job_cost;

  [[nodiscard]] Commands preview() const {
    Command command = tool.command(tree, targets);
    command.env.insert(env.begin(), env.end());
    command.env.insert(remote_env.begin(), remote_env.end());
    return {command};
  }
  static Demand demand() { return Demand::WholeMachine; }
  static Runs runs() { return Runs::Incrementally; }

  void describe(Inputs& inputs) const {
    inputs.value("the list of targets", shell_join(targets) + (for_install ? " and installs" : ""));
    if (!tests.empty())
      inputs.value("--check-target", shell_join(tests));
    if (!idle_helpers.empty())
      inputs.value("the list of idle helpers", shell_join(idle_helpers));
  }

  [[nodiscard]] std::string find_change(FileHashes& hashes, bool released) const {
    if (!released)
      return "";
    if (!OutFolder::is_discarded(tree))
      return "its tree was configured again";
    const std::string change = BuildInputs(watched, hashes).find_change();
    return change.empty() ? UnlistedInputs(unlisted, hashes).find_change() : change;
  }

  Outcome<BuiltTree> run(StepContext& context) {
    restore_swapped_files(tree, context.out());
    fs::create_directories(tree / wrapper_folder_name); // Then pgo-build-cc keeps a journal.
    leave_out_idle_programs();
    add_what_tests_need();
    BuildInputs inputs(watched, context.hashes());
    launcher_env[vouchers_variable] = inputs.vouchers();
    UnlistedInputs others(unlisted, context.hashes());
    std::string reason = delete_what_is_outdated(inputs, others, context);
    auto built = context.previous.get<BuiltTree>();
    const Journal journal(tree);
    const fs::file_time_type last_job = journal.last_written();
    const std::int64_t last_inner_compile = date_of_inner_objects();
    const std::string former_results = hash_results(built, context.hashes());
    try {
      build(context, targets);
      if (inputs.delete_overtaken(context.out()))
        build(context, targets);
      if (built.revision != CodeModel::revision(tree))
        built = read_tree();
      build_installed_files(context, built.install);
    } catch (...) {
      inputs.after_failed_build(context.out());
      throw;
    }
    // Only the effects tell whether there was work: custom targets and the steps of external
    // projects run in every build.
    const std::string results = hash_results(built, context.hashes());
    const std::int64_t inner_compile = date_of_inner_objects();
    const bool has_other_results = context.previous.empty() || results != former_results ||
                                   inner_compile != last_inner_compile;
    if (reason.empty())
      reason = work_found(journal, last_job, has_other_results);
    const bool idle = reason.empty();
    const bool did_work = !idle || journal.last_written() != last_job;
    LazyDependencies dependencies = inputs.dependencies();
    inputs.after_build(did_work, dependencies, context.out());
    others.after_build(did_work, dependencies);
    if (!own_cache.empty())
      context.out().discard(own_cache);
    for (const std::string& warning : workarounds(tree))
      context.warn(warning);
    built.generation =
        fmt::format("{} {} {}", unlisted.source.version(context.hashes()).id,
                    journal.last_written().time_since_epoch().count(), inner_compile);
    complete_built_tree(built, tool.program(), tree);
    return {
        .result = built, .digest = results, .idle = idle, .reason = reason, .incremental = true};
  }

private:
  /// Of the newest. The compiles of LLVM's runtimes are in no journal.
  [[nodiscard]] std::int64_t date_of_inner_objects() const {
    std::int64_t newest = 0;
    for (const fs::path& part : system.inner_build_state(tree))
      for (const fs::path& file : files_under(part))
        if (file.extension() == ".o")
          newest = std::max(newest, date_of(file));
    return newest;
  }

  /// Returns a change that leaves work, if any.
  std::string delete_what_is_outdated(BuildInputs& inputs, UnlistedInputs& others,
                                      StepContext& context) const {
    LazyDependencies dependencies = inputs.dependencies();
    const std::string listed = inputs.before_build(dependencies, context.out());
    const std::string other = others.before_build(dependencies, command_for({}).env, context);
    return listed.empty() ? other : listed;
  }

  [[nodiscard]] BuiltTree read_tree() const {
    const CodeModel model(tree);
    BuiltTree built = read_built_tree(model, targets, for_install, [&](const Target& target) {
      return system.program_of(model, target);
    });
    built.revision = CodeModel::revision(tree);
    collect_test_files(tree, built.test_files);
    return built;
  }

  void leave_out_idle_programs() {
    if (idle_helpers.empty())
      return;
    const CodeModel model(tree);
    for (const std::string& name : idle_helpers)
      if (model.has(name) && model.target(name).type == TargetKind::Program)
        std::erase(targets, name);
  }

  /// Only programs and libraries: any other target might run tests itself.
  void add_what_tests_need() {
    if (tests.empty())
      return;
    CodeModel(tree).for_each_needed(tests, [&](const Target& target) {
      if (target.is_loadable())
        append_new(targets, {target.name});
    });
  }

  [[nodiscard]] Command command_for(const Strings& names, bool keep_going = false) const {
    Command command = tool.command(tree, names, keep_going);
    command.env.insert(env.begin(), env.end());
    command.env.insert(launcher_env.begin(), launcher_env.end());
    return command;
  }

  /// False if the build files are damaged, or CMake cannot bring them up to date.
  bool has_sound_build_files(StepContext& context) const {
    const bool is_ninja = tool.generator == Generator::Ninja;
    const Command update = command_for({is_ninja ? "build.ninja" : "cmake_check_build_system"});
    context.quiet = true; // The log should end with the build's own error.
    return context.run(update, {}).ok();
  }

  /// Runs the build tool until it succeeds, or until no workaround for a failure is left.
  void build(StepContext& context, const Strings& names) const {
    for (;;) {
      FailureListener failures;
      try {
        RunOptions options = with_progress(context);
        options.on_line = [&failures, report = options.on_line](std::string_view line) {
          report(line);
          failures.hear(line);
        };
        if (job_cost && tool.generator == Generator::Ninja)
          report_share(command_for(names), job_cost, options, context);
        context.check(keeping_depfiles(command_for(names)),
                      "correct the error and run the same command; the build will continue",
                      options);
        return;
      } catch (const Error& error) {
        handle(error, failures, context);
      }
    }
  }

  void handle(const Error& error, const FailureListener& failures, StepContext& context) const {
    if (!has_sound_build_files(context)) {
      context.out().discard(tree / "CMakeCache.txt"); // Without it, the configure step runs again.
      throw failure(std::string(error.what()) + ", so the next run configures this tree again",
                    error.fix, error.evidence);
    }
    // There is nothing to try if the disk is full, or the build is a plain one.
    const bool worth_trying = error.kind == Error::Kind::CommandFailed && !suspects.empty();
    const std::optional<FailedCommand> failed = worth_trying ? failures.first(tree) : std::nullopt;
    if (!failed)
      throw Error(error);
    Blame{system, tool.jobs, tree, command_for({}).env, suspects}.work_around(*failed, error,
                                                                              context);
  }

  /// Those of assembly and of custom commands are in no journal.
  [[nodiscard]] Command keeping_depfiles(Command command) const {
    if (tool.generator == Generator::Ninja)
      command.args.insert(command.args.begin() + 1, "-dkeepdepfile");
    return command;
  }

  void build_installed_files(StepContext& context, const InstallRules& install) const {
    Strings names = targets;
    append_new(names, install.targets);
    if (names.size() > targets.size())
      build(context, names);
    // A rule does not say which target generates its file. Targets that no rule needs may fail.
    const auto generated = [&](const fs::path& file) { return is_within(file, tree); };
    const auto missing = [&](const fs::path& file) { return generated(file) && !fs::exists(file); };
    const fs::path needs_all = tree / ".pgo-build-install-needs-all";
    if (std::ranges::any_of(install.files, missing))
      write_file(needs_all, "");
    if (for_install && fs::exists(needs_all))
      context.run(keeping_depfiles(command_for({"all"}, true)), with_progress(context));
  }
};

} // namespace

StepRef<BuiltTree> CmakeSystem::add_build(Plan& plan, const Tree& tree,
                                          const StageSpec& spec) const {
  return plan.graph.add(build_step(plan, tree), [this, &plan, tree, spec](const Results& results) {
    const Configured configured = results[tree.configure];
    Build build{.system = *this,
                .tool = {plan.request.generator, std::to_string(plan.request.build_jobs)},
                .tree = tree.path,
                .targets = tree.targets,
                .tests = spec.tests,
                .for_install = spec.installs && !plan.project->install_targets()};
    append_new(build.targets, plan.project->optional_targets(spec));
    std::erase_if(build.targets,
                  [&](const std::string& name) { return contains(configured.absent, name); });
    build.launcher_env = launcher_environment(plan, tree, spec.kind, configured);
    build.remote_env = remote_environment(plan);
    if (spec.kind == StageKind::Stage1)
      build.own_cache = plan.layout.stage1_cache();
    else
      build.idle_helpers = idle_helpers(plan.request, spec.kind);
    Strings listed = settings_for(plan.request.pipeline, spec.kind).targets;
    append(listed, plan.project->products());
    std::erase_if(build.idle_helpers,
                  [&](const std::string& name) { return contains(listed, name); });
    if (!plan.project->traits().is_llvm) {
      const CmakeInvocation configure = invocation(spec, results);
      build.env = configure.build_env;
      build.env.insert(configure.env.begin(), configure.env.end());
    }
    build.watched = {observations_file(plan.layout, tree.name + ".build"), plan.request.source,
                     tree.path, plan.request.generator};
    build.unlisted = {.store = observations_file(plan.layout, tree.name + ".unlisted"),
                      .source = source_folder_of(plan),
                      .tree = tree.path,
                      .is_self_contained = plan.project->traits().is_llvm};
    build.watched.setup = look_at_compiler(plan, spec.kind, build.env);
    build.suspects = suspects_of(plan, spec);
    build.job_cost = plan.project->job_cost(spec);
    return build;
  });
}

} // namespace pgo_build
