// STAGE.build: runs the build once in a configured tree, and checks it against the journal.
#include "pgo_build/build/suspects.hpp"
#include "pgo_build/build/swap.hpp"
#include "pgo_build/buildsys/afresh/system.hpp"
#include "pgo_build/buildsys/dates.hpp"
#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/elf.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* through_wrapper_fix =
    "let the build call its compiler as $(CC) or $(CXX), by a name and not by a path, for links "
    "too; -D CC=cc -D CXX=c++ does that for a makefile which only sets them";

bool is_optimized(const CompileGroup& group) {
  const Strings words = split(group.flags, ' ');
  const auto level = std::find_if(words.rbegin(), words.rend(),
                                  [](const std::string& word) { return word.starts_with("-O"); });
  return group.language == "ASM" || (level != words.rend() && *level != "-O0");
}

/// The last command that failed and that the error names. Others may have been probes.
std::optional<JournalEntry> failed_entry(const fs::path& tree, const Error& error) {
  const Journal journal(tree);
  const std::string evidence = join(error.evidence, "\n");
  std::optional<JournalEntry> last;
  const auto date = [&](const JournalEntry& entry) {
    return date_of(journal.entry_file(entry.output));
  };
  journal.for_each([&](JournalEntry entry) {
    if (!entry.succeeded && is_within(entry.output, tree) &&
        contains(evidence, entry.output.stem().string()) && (!last || date(entry) > date(*last)))
      last = std::move(entry);
  });
  return last;
}

struct BuildAfresh {
  const AfreshSystem& system;
  const Plan& plan;
  fs::path tree;
  Wanted wanted;
  Environment launcher_env;
  BuildInputs::Place watched;
  std::vector<Suspect> suspects;
  std::string jobs = std::to_string(plan.request.build_jobs);

  [[nodiscard]] Commands preview() const { return {system.build(tree, goals(), jobs)}; }
  static Demand demand() { return Demand::WholeMachine; }
  static Runs runs() { return Runs::Incrementally; }
  void describe(Inputs& inputs) const {
    inputs.value("the list of targets", join(wanted.targets, " "));
  }

  [[nodiscard]] std::string find_change(FileHashes& /*hashes*/, bool released) const {
    return released && !OutFolder::is_discarded(tree) ? "its tree was configured again" : "";
  }

  Outcome<BuiltTree> run(StepContext& context) const {
    restore_swapped_files(tree, context.out());
    const fs::path marker = tree / built_marker_name;
    auto built = context.previous.get<BuiltTree>();
    const bool is_configured_again = !fs::exists(marker);
    const bool idle =
        !is_configured_again && !marker_lines().empty() && marker_lines()[0] == built.generation &&
        std::ranges::all_of(built.targets,
                            [](const auto& target) { return fs::exists(target.second.file); });
    if (!idle) {
      write_file(marker, "");
      built = build(context);
      write_file(marker, built.generation + "\n" + join(context.warnings(), "\n"));
    }
    const Strings lines = marker_lines();
    std::for_each(lines.begin() + 1, lines.end(),
                  [&](const std::string& line) { context.warn(line); });
    return {.result = built,
            .digest = hash_results(built, context.hashes()),
            .idle = idle,
            .reason = is_configured_again ? "its tree was configured again" : "a target is missing",
            .incremental = true};
  }

private:
  [[nodiscard]] Strings marker_lines() const {
    return split(read_file(tree / built_marker_name), '\n');
  }
  [[nodiscard]] Strings goals() const {
    return system.adapter().goals(system.stage_at(tree), wanted);
  }

  [[nodiscard]] Command command_for(const Strings& goals) const {
    Command command = system.build(tree, goals, jobs);
    command.env.insert(launcher_env.begin(), launcher_env.end());
    return command;
  }

  BuiltTree build(StepContext& context) const {
    BuildInputs inputs(watched, context.hashes());
    inputs.before_first_build();
    run_tool(goals(), context);
    JournalModel model = system.journal_model(tree);
    if (const Strings more = goals_left_out(model, context); !more.empty()) {
      run_tool(more, context);
      model = system.journal_model(tree);
    }
    for (const std::string& product : plan.project->products())
      check_product(model, product, context);
    BuiltTree built = read_built_tree(model, wanted.targets, wanted.installed);
    built.revision = built.generation = std::to_string(file_clock_now());
    built.test_files = {plan.request.source};
    complete_built_tree(built, "the build", tree);
    LazyDependencies dependencies = inputs.dependencies();
    inputs.after_build(true, dependencies, context.out());
    return built;
  }

  /// The wanted targets that the default goal did not make, and that a makefile has rules for.
  Strings goals_left_out(const JournalModel& model, StepContext& context) const {
    Strings names = system.adapter().targets(system.stage_at(tree)) ? Strings() : wanted.targets;
    std::erase_if(names, [&](const std::string& name) {
      return model.has(name) || !run_experiment(system.build(tree, {"-n", name}, jobs), context);
    });
    return names;
  }

  void run_tool(const Strings& goals, StepContext& context) const {
    try {
      context.check(command_for(goals),
                    "correct the error and run the same command; what was compiled is kept",
                    with_progress(context));
    } catch (const Error& error) {
      const bool worth_trying = error.kind == Error::Kind::CommandFailed && !suspects.empty();
      if (const auto entry = worth_trying ? failed_entry(tree, error) : std::nullopt)
        Blame{system, jobs, tree, {}, suspects}.work_around(
            FailedCommand::from_journal(*entry, entry->output.filename()), error, context);
      throw;
    }
  }

  [[nodiscard]] Error missing_product(const JournalModel& model, const std::string& name) const {
    for (const fs::path& file : files_under(tree))
      if (file.filename() == fs::path(name).filename() && is_elf(file))
        return failure(fmt::format("{} was made, but its link did not pass through pgo-build, so "
                                   "it would get no profile",
                                   file.lexically_relative(tree).string()),
                       through_wrapper_fix);
    const Strings names = model.target_names();
    if (names.empty())
      return bad_input(fmt::format("the build made no \"{}\", and linked nothing", name),
                       "name the goal that builds it, as in --make-arg all");
    return bad_input(fmt::format("the build made no \"{}\"", name),
                     fmt::format("did you mean \"{}\"?", nearest(name, names)),
                     {"it made: " + join(names, ", ").substr(0, 400)});
  }

  void check_product(const JournalModel& model, const std::string& name,
                     StepContext& context) const {
    if (!model.has(name))
      throw missing_product(model, name);
    std::size_t compiled = 0;
    std::size_t optimized = 0;
    model.for_each_needed({name}, [&](const Target& target) {
      for (const CompileGroup& group : model.compile_groups(target.name)) {
        ++compiled;
        optimized += is_optimized(group) ? 1 : 0;
      }
    });
    if (compiled == 0 && !model.has_stray_objects())
      throw failure(fmt::format("none of the code of \"{}\" was compiled through pgo-build, so it "
                                "would get no profile",
                                name),
                    through_wrapper_fix);
    if (2 * optimized < compiled)
      context.warn(fmt::format(
          "the project compiles \"{}\" without optimization, where a profile gains nothing; give "
          "it its release settings, as in -D CFLAGS=-O2",
          name));
  }
};

} // namespace

StepRef<BuiltTree> AfreshSystem::add_build(Plan& plan, const Tree& tree,
                                           const StageSpec& spec) const {
  return plan.graph.add(build_step(plan, tree), [this, &plan, tree, spec](const Results& results) {
    return BuildAfresh{.system = *this,
                       .plan = plan,
                       .tree = tree.path,
                       .wanted = wanted_in(plan, spec),
                       .launcher_env =
                           launcher_environment(plan, tree, spec.kind, results[tree.configure]),
                       .watched = watched_in(plan, spec),
                       .suspects = suspects_of(plan, spec)};
  });
}

} // namespace pgo_build
