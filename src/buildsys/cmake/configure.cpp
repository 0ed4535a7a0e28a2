// Configures a CMake tree, and checks what CMake made of it.
#include "pgo_build/build/profile_copy.hpp"
#include "pgo_build/build/swap.hpp"
#include "pgo_build/buildsys/cmake/fetched.hpp"
#include "pgo_build/buildsys/cmake/system.hpp"
#include "pgo_build/buildsys/cmake/target_flags.hpp"
#include "pgo_build/buildsys/configure_inputs.hpp"
#include "pgo_build/buildsys/dates.hpp"
#include "pgo_build/buildsys/dependencies.hpp"
#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// The variables through which the environment reaches a configure.
const Strings configure_environment{"CFLAGS",         "CXXFLAGS",          "LDFLAGS",
                                    "ASMFLAGS",       "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE",
                                    "PKG_CONFIG_PATH"};

constexpr const char* linked_stamp_name = ".pgo-build-linked-objects";

bool stamp_differs(const fs::path& stamp, const std::string& text) {
  return !fs::is_regular_file(stamp) || read_file(stamp) != text;
}

void check_targets_exist(const CodeModel& model, const Strings& targets, const fs::path& tree) {
  for (const std::string& name : targets) {
    if (model.has(name) || name == "install" || name == "install/strip" ||
        (name == "test" && fs::exists(tree / "CTestTestfile.cmake")))
      continue;
    if (name == "test")
      throw bad_input("the project has no target \"test\"",
                      "turn its tests on with -D, so that it calls enable_testing()");
    const std::string suggestion = nearest(name, model.target_names());
    throw bad_input(fmt::format("the project has no target \"{}\"", name),
                    suggestion.empty() ? "name a program or library that CMakeLists.txt adds"
                                       : fmt::format("did you mean \"{}\"?", suggestion));
  }
}

/// A project may give the program's name to its library.
void check_can_start(const CodeModel& model, const std::string& name) {
  if (!model.has(name) || model.target(name).type != TargetKind::StaticLibrary)
    return;
  Strings programs = model.target_names();
  std::erase_if(programs, [&](const std::string& other) {
    return model.target(other).type != TargetKind::Program;
  });
  throw bad_input(
      fmt::format("a workload starts the target \"{}\", which is a static library", name),
      "name a program in its place; the project has: " + join(programs, ", "));
}

/// True for a file that is in the out folder because of pgo-build, and no source of this stage.
bool is_stray_source(const fs::path& source, const fs::path& tree) {
  const fs::path out = tree.parent_path();
  if (is_within(source, tree))
    return contains(source.lexically_relative(tree).string(), "/CompilerId");
  if (!is_within(source, out) || is_within(source, Layout{out}.fetched()))
    return false;
  const fs::path top = out / *source.lexically_relative(out).begin();
  return top.filename() == private_folder_name || fs::exists(top / tree_marker_name);
}

void check_target_layout(const Target& target, const fs::path& tree) {
  for (const fs::path& source : target.sources) {
    if (is_stray_source(source, tree))
      throw bad_input(fmt::format("the target \"{}\" takes its sources from the out folder, "
                                  "probably through file(GLOB_RECURSE)",
                                  target.name),
                      "give an --out-dir outside the source folder",
                      {"for example: " + source.string()});
  }
  if (!target.file.empty() && !is_within(target.file, tree))
    throw bad_input(fmt::format("the target \"{}\" is built outside its build folder, where the "
                                "stages would overwrite each other's",
                                target.name),
                    "let its output directory start with ${CMAKE_BINARY_DIR}",
                    {"it would be: " + target.file.string()});
}

struct Configure {
  const CmakeSystem* system;
  CmakeInvocation invocation;
  Toolchain toolchain;
  CompilerAnswers& compilers;
  Strings targets; ///< Each must exist.
  Strings optional_targets;
  Strings started_targets; ///< By training workloads.
  Paths included_files;    ///< Read by the configure, and named by its arguments.
  Paths linked_objects;
  std::optional<ProfileCopy> profile;
  ConfigureInputs::Place watched;
  bool traces = true;
  /// True if it runs only because of `find_change`, and so may well come out the same.
  mutable bool is_precaution = false;
  /// True if nothing is known to have changed, but a program that it runs may say something else.
  mutable bool is_routine = false;

  [[nodiscard]] Commands preview() const {
    const fs::path out = invocation.build.parent_path();
    Commands commands{{.args = {"mkdir", "-p", invocation.build}, .cwd = out}};
    if (profile) {
      commands[0].args.push_back(profile->to.parent_path());
      commands.push_back({.args = {"cp", "-R", profile->from, profile->to}, .cwd = out});
    }
    commands.push_back(invocation.to_command());
    return commands;
  }

  void describe(Inputs& inputs) const {
    Strings others;
    for (const std::string& arg : invocation.to_args()) {
      if (const std::size_t equals = arg.find('='); arg.starts_with("-D"))
        inputs.value("the definition " + arg.substr(2, equals - 2), arg.substr(equals + 1));
      else
        others.push_back(arg);
    }
    inputs.value("the command", shell_join(others));
    inputs.value("the list of targets", shell_join(targets));
    for (const std::string& name : configure_environment)
      inputs.value("$" + name, environment(name.c_str()));
    for (const auto& [name, value] : invocation.env)
      inputs.digest("$" + name, hash_text(value));
    for (const InitialCache& cache : invocation.caches())
      inputs.digest(cache.file, hash_text(to_text(Json(cache.values))));
    for (const fs::path& file : included_files)
      inputs.file(file);
    inputs.files("the compiler", compilers.files_of(toolchain));
  }

  [[nodiscard]] std::string find_change(FileHashes& hashes, bool released) const {
    is_precaution = !released;
    const ConfigureInputs inputs(watched, hashes);
    if (std::string change = inputs.find_change(); !change.empty())
      return change;
    if (released) // A configure would cost the deleted tree's whole build.
      return inputs.has_other_environment() ? "an environment variable changed" : "";
    // Else the build tool would run CMake itself, and recompile for each file that it writes.
    const std::int64_t date = date_of(invocation.source / "CMakeLists.txt");
    if (date <= file_clock_now() && date > date_of(invocation.build / configured_marker_name))
      return "CMakeLists.txt has a new date";
    is_routine = !inputs.unlisted_program().empty();
    return is_routine ? "it runs " + inputs.unlisted_program() + ", which may read anything" : "";
  }

  Outcome<Configured> run(StepContext& context) const {
    const fs::path& tree = invocation.build;
    const std::string compiler = context.hashes().of_all(compilers.files_of(toolchain));
    const std::string settings = settings_digest(context.hashes());
    ConfigureInputs inputs(watched, context.hashes());
    restore_swapped_files(tree, context.out()); // Or they would replace what CMake writes now.
    const ConfigureTrace trace = configure_without_leftovers(compiler, inputs, context);

    const CodeModel model(tree);
    check_targets_exist(model, targets, tree);
    for (const std::string& name : started_targets)
      check_can_start(model, name);
    Paths sources;
    model.for_each_needed(targets, [&](const Target& target) {
      check_target_layout(target, tree);
      sources.insert(sources.end(), target.sources.begin(), target.sources.end());
    });
    Strings absent = optional_targets;
    std::erase_if(absent,
                  [&](const std::string& name) { return model.has(name) || name == "all"; });
    Outcome<Configured> outcome{.result = {compiler, invocation.to_args(), absent},
                                .markers = {tree / "CMakeCache.txt", tree / ".cmake/api/v1/reply",
                                            tree / configured_marker_name,
                                            tree / BuildTool{invocation.generator}.manifest()},
                                .digest = compiler + settings + CodeModel::digest(tree)};
    if (profile) {
      adapt_profile(*profile, sources, invocation.source, tree, context);
      outcome.outputs.push_back(profile->to);
    }
    const bool same_result = inputs.has_same_result(outcome.digest);
    // An inner build keeps its own cache, and does not see that the outer one made a new compiler.
    if (!same_result || !inputs.has_same_source())
      for (const fs::path& path : system->inner_build_state(tree))
        context.out().discard(path);
    inputs.record(tree, trace, outcome.digest);
    outcome.idle = same_result && is_precaution;
    write_file(tree / configured_marker_name, "");
    return outcome;
  }

private:
  [[nodiscard]] std::string settings_digest(FileHashes& hashes) const {
    Hasher hasher;
    hasher.add_field("arguments", shell_join(invocation.to_args()));
    hasher.add_field("files", hashes.of_all(included_files));
    for (const InitialCache& cache : invocation.caches())
      hasher.add_field("cache", to_text(Json(cache.values)));
    for (const std::string& name : configure_environment)
      hasher.add_field(name, environment(name.c_str()));
    return hasher.digest();
  }

  /// A header that is no longer generated would hide the one that took its place.
  ConfigureTrace configure_without_leftovers(const std::string& compiler, ConfigureInputs& inputs,
                                             StepContext& context) const {
    const fs::path& tree = invocation.build;
    ConfigureTrace trace = run_cmake(compiler, inputs, context);
    if (!traces)
      return trace;
    // Deleting only those files would break a project that writes them once, beside others.
    if (const Strings left = inputs.no_longer_written(trace); !left.empty() && !is_routine) {
      context.log(left.front() + " is no longer written, so the tree starts afresh");
      context.out().discard(tree / tree_marker_name);
      trace = run_cmake(compiler, inputs, context);
      inputs.note_written_once(left, trace);
    } else {
      trace.written.insert(left.begin(), left.end());
    }
    std::set<std::string> generated;
    for (const Dependencies::File& file : read_dependencies(invocation.generator, tree).files)
      if (file.is_generated)
        generated.insert(file.path);
    for (const std::string& file : inputs.note_generated(generated, trace))
      if (belongs_to_tree(file, tree))
        context.out().discard(file);
    return trace;
  }

  ConfigureTrace run_cmake(const std::string& compiler, ConfigureInputs& inputs,
                           StepContext& context) const {
    const fs::path& tree = invocation.build;
    const fs::path trace_file = tree / ".pgo-build-trace";
    Command command = invocation.to_command();
    command.env.merge(without_make_flags());
    if (traces)
      append(command.args, ConfigureTrace::arguments(trace_file));
    if (is_routine) {
      command.env.merge(inputs.keep_clock());
      append(command.args, workaround_definitions(tree));
    }
    prepare_tree(compiler, context);
    if (profile)
      place_profile(*profile, context.out());
    CodeModel::request(tree);
    context.is_noise = [](std::string_view line) {
      return line.starts_with("Running with expanded trace") || line.starts_with("Trace will be");
    };
    context.check(command,
                  "correct the project or the definitions given to it, and run the same command");
    ConfigureTrace trace = ConfigureTrace::read(trace_file, invocation.source, tree);
    context.out().discard(trace_file);
    return trace;
  }

  /// Build tools track neither the compiler, nor where a tree stands, nor an object that link flags
  /// name. CMake's cache keeps old defaults, old findings, and definitions that are no longer
  /// given.
  void prepare_tree(const std::string& compiler, StepContext& context) const {
    const OutFolder& out = context.out();
    const fs::path& tree = invocation.build;
    const std::string identity =
        hash_text(shell_join(
            {compiler, tree, invocation.source, BuildTool{invocation.generator}.program()})) +
        invocation.value("PGO_BUILD_EXTERNAL").value_or("");
    if (stamp_differs(tree / tree_marker_name, identity)) {
      out.make_empty(tree);
      write_file(tree / tree_marker_name, identity);
    }
    if (const std::string linked = context.hashes().of_all(linked_objects);
        !linked_objects.empty() && stamp_differs(tree / linked_stamp_name, linked)) {
      const Dependencies graph = read_dependencies(invocation.generator, tree);
      for (const Dependencies::Rule& rule : graph.rules)
        if (graph.links(rule))
          graph.delete_outputs(rule, out);
      write_file(tree / linked_stamp_name, linked);
    }
    for (const char* name : {configured_marker_name, "CMakeCache.txt"})
      out.discard(tree / name);
    if (!is_routine)
      out.discard(tree / workarounds_name);
    // CMake trusts what it found out about the compiler, even from a run that was cut short.
    std::error_code absent;
    for (const fs::path& entry : Paths(fs::directory_iterator(tree / "CMakeFiles", absent), {}))
      if (fs::exists(entry / "CMakeSystem.cmake"))
        out.discard(entry);
  }
};

/// The targets whose absence this stage's configure should report.
Strings required_targets(const Plan& plan, const StageSpec& spec) {
  Strings names = plan.project->targets(spec);
  // The first configure is the last chance to refuse a name before anything is compiled.
  const bool like_the_last =
      plan.request.pipeline.kind == ProjectKind::Cmake && plan.request.pipeline.stages.empty();
  if (spec.installs || like_the_last)
    append_new(names, plan.project->install_targets().value_or(Strings()));
  if ((spec.installs || like_the_last) && !plan.project->test_stage())
    append_new(names, plan.request.pipeline.check_targets);
  append_new(names, spec.tests);
  append_new(names, plan.request.pipeline.uninstrumented);
  return names;
}

Configure configure_for(const CmakeSystem& system, const Plan& plan, const Stage& stage,
                        const Results& results) {
  const StageSpec spec = completed_spec(plan, stage, results);
  Configure configure{.system = &system,
                      .invocation = system.invocation(spec, results),
                      .toolchain = plan.tools.compiler_of(spec.kind),
                      .compilers = plan.compilers,
                      .targets = required_targets(plan, spec),
                      .optional_targets = plan.project->optional_targets(spec),
                      .included_files = system.included_files(spec.kind),
                      .linked_objects = stage.linked_objects,
                      .profile = profile_copy_of(plan, stage, results)};
  if (plan.request.trains_pgo())
    for (const Workload& workload : plan.request.pipeline.train)
      append_new(configure.started_targets, {uses_of(workload).started});
  // A large project's trace would take half a gigabyte. Its checkout has all that it reads.
  configure.traces = !plan.project->traits().is_llvm;
  configure.watched = {.store = observations_file(plan.layout, configure_step_name(spec.name)),
                       .source = source_folder_of(plan),
                       .followed_branches = followed_branches_file(plan)};
  configure.watched.setup = look_at_compiler(plan, spec.kind, configure.invocation.env);
  return configure;
}

} // namespace

StepRef<Configured> CmakeSystem::add_configure(Plan& plan, const Stage& stage) const {
  return plan.graph.add(configure_step(plan, stage), [this, &plan, stage](const Results& results) {
    return configure_for(*this, plan, stage, results);
  });
}

} // namespace pgo_build
