#include "pgo_build/build/configure.hpp"

#include "pgo_build/build/configure_inputs.hpp"
#include "pgo_build/build/dates.hpp"
#include "pgo_build/build/profile_copy.hpp"
#include "pgo_build/build/swap.hpp"
#include "pgo_build/build/ways_round.hpp"
#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/engine/record.hpp"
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

/// True for a file that is in the out folder because of pgo-build, and no source of this stage.
bool is_stray_source(const fs::path& source, const fs::path& tree) {
  const fs::path out = tree.parent_path();
  if (is_within(source, tree))
    return contains(source.lexically_relative(tree).string(), "/CompilerId");
  if (!is_within(source, out) || is_within(source, out / private_folder_name / "fetched"))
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
  const Project* project;
  CmakeInvocation invocation;
  Toolchain toolchain;
  Strings targets; ///< Each must exist.
  Strings optional_targets;
  Paths included_files; ///< Read by the configure, and named by its arguments.
  Paths linked_objects;
  std::optional<ProfileCopy> profile;
  ConfigureInputs::Place watched;
  bool traces = true;
  /// True if it runs only because of `find_change`, and so may well come out the same.
  mutable bool is_precaution = false;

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
    inputs.files("the compiler", compiler_files(toolchain));
  }

  [[nodiscard]] std::string find_change(FileHashes& hashes, bool released) const {
    // An earlier release kept no such list, and to make one would cost the deleted tree's build.
    if (released && !fs::exists(watched.store))
      return "";
    is_precaution = !released;
    std::string change = ConfigureInputs(watched, hashes).find_change();
    // Else the build tool would run CMake itself, and recompile for each file that it writes.
    const std::int64_t date = date_of(invocation.source / "CMakeLists.txt");
    if (change.empty() && !released && date <= file_clock_now() &&
        date > date_of(invocation.build / configured_marker_name))
      return "CMakeLists.txt has a new date";
    return change;
  }

  Outcome<Configured> run(StepContext& context) const {
    const fs::path& tree = invocation.build;
    const std::string compiler = context.hashes().of_all(compiler_files(toolchain));
    const std::string settings = settings_digest(context.hashes());
    ConfigureInputs inputs(watched, context.hashes());
    restore_swapped_files(tree, context.out()); // Or they would replace what CMake writes now.
    prepare_tree(compiler, context);
    if (profile)
      place_profile(*profile, context.out());
    CodeModel::request(tree);
    const fs::path trace = tree / ".pgo-build-trace";
    run_cmake(trace, context);

    const CodeModel model(tree);
    check_targets_exist(model, targets, tree);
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
      for (const fs::path& path : project->inner_build_state(tree))
        context.out().discard(path);
    inputs.record(tree, trace, outcome.digest);
    outcome.idle = same_result && is_precaution;
    context.out().discard(trace);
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

  void run_cmake(const fs::path& trace, StepContext& context) const {
    Command command = invocation.to_command();
    command.env.merge(without_make_flags());
    if (traces)
      append(command.args, ConfigureInputs::trace_arguments(trace));
    context.is_noise = [](std::string_view line) {
      return line.starts_with("Running with expanded trace") || line.starts_with("Trace will be");
    };
    context.check(command,
                  "correct the project or the definitions given to it, and run the same command");
  }

  /// An earlier release mixed the linked objects into the identity, and those have changed since.
  [[nodiscard]] bool is_from_earlier_release(const std::string& compiler,
                                             const OutFolder& out) const {
    const fs::path& tree = invocation.build;
    if (linked_objects.empty() || fs::exists(tree / linked_stamp_name) ||
        !fs::exists(tree / BuildTool{invocation.generator}.manifest()) ||
        !fs::exists(tree / tree_marker_name) || fs::is_empty(tree / tree_marker_name))
      return false;
    return last_configured({out.root()}, tree.filename()).compiler == compiler &&
           !invocation.value("PGO_BUILD_EXTERNAL") &&
           cached_value(tree, "CMAKE_CACHEFILE_DIR") == tree &&
           cached_value(tree, "CMAKE_HOME_DIRECTORY") == invocation.source;
  }

  /// Build tools track neither the compiler, nor where a tree stands, nor an object that link flags
  /// name. CMake's cache keeps old defaults, old findings, and definitions that are no longer
  /// given.
  void prepare_tree(const std::string& compiler, StepContext& context) const {
    const OutFolder& out = context.out();
    const fs::path& tree = invocation.build;
    // These words stay as they are, or an upgrade would empty every tree.
    const std::string identity =
        hash_text(shell_join({compiler, context.hashes().of_all({}), tree, invocation.source,
                              BuildTool{invocation.generator}.program()})) +
        invocation.value("PGO_BUILD_EXTERNAL").value_or("");
    if (stamp_differs(tree / tree_marker_name, identity)) {
      if (!is_from_earlier_release(compiler, out))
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
    for (const char* name : {configured_marker_name, ways_round_name, "CMakeCache.txt"})
      out.discard(tree / name);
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

Configure configure_for(const Plan& plan, const Stage& stage, const Results& results) {
  StageSpec spec = stage.spec;
  Configure configure{.project = plan.project.get(),
                      .toolchain = plan.tools.compiler_of(spec.kind),
                      .targets = required_targets(plan, spec),
                      .optional_targets = plan.project->optional_targets(spec),
                      .included_files = plan.project->included_files(spec.kind),
                      .linked_objects = stage.linked_objects};
  if (stage.profile)
    configure.profile = {.from = stage.profile->file,
                         .to = stage_profile(plan, spec.name, *stage.profile, results),
                         .llvm_profdata =
                             stage.profile_holds_paths ? plan.tools.compiler.profdata : ""};
  // With the tree's path mapped away, stages share their parses, and out folders their results.
  spec.flags.add(prefix_map_flags(configure.toolchain, plan.layout.tree(spec.name)));
  spec.flags.lto_link.push_back("@" + plan.layout.lto_jobs().string());
  for (const auto& complete : stage.completions)
    complete(spec, results);
  configure.invocation = plan.project->invocation(spec, results);
  const Request& request = plan.request;
  // A large project's trace would take half a gigabyte. Its checkout has all that it reads.
  configure.traces = !plan.project->traits().large;
  const fs::path above = request.source.parent_path();
  configure.watched = {
      .store = observations_file(plan.layout, configure_step_name(spec.name)),
      .source = !configure.traces && fs::exists(above / "cmake/Modules") ? above : request.source,
      .ignored = {request.pipeline_file, request.ship.package, request.pgo.profile_output,
                  request.cache_dir, request.pgo.export_folder}};
  if (!request.ship.package.empty())
    configure.watched.ignored.emplace_back(request.ship.package.string() + ".sha256");
  if (!request.dry_run)
    configure.watched.setup =
        look_at_compiler(configure.toolchain, request.out, configure.invocation.env);
  return configure;
}

} // namespace

Configured last_configured(const Layout& layout, const std::string& stage) {
  const auto record = RecordStore(layout.hidden() / "state").load(configure_step_name(stage));
  return record ? record->facts.get<Configured>() : Configured();
}

StepRef<Configured> add_configure(Plan& plan, const Stage& stage) {
  Step step{configure_step_name(stage.spec.name), plan.with_compiler(stage.needs), stage.after};
  if (stage.profile)
    step.needs.push_back(stage.profile->step);
  return plan.graph.add(
      step, [&plan, stage](const Results& results) { return configure_for(plan, stage, results); });
}

} // namespace pgo_build
