#include "pgo_build/build/configure.hpp"

#include "pgo_build/build/profile_copy.hpp"
#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// The variables through which the environment reaches a configure.
const Strings configure_environment{"CFLAGS",         "CXXFLAGS",          "LDFLAGS",
                                    "ASMFLAGS",       "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE",
                                    "PKG_CONFIG_PATH"};

bool stamp_differs(const fs::path& stamp, const std::string& text) {
  return !fs::is_regular_file(stamp) || read_file(stamp) != text;
}

void check_targets_exist(const CodeModel& model, const Strings& targets) {
  for (const std::string& name : targets) {
    if (model.has(name) || name == "install" || name == "install/strip")
      continue;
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
  if (!is_within(source, out))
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
  CmakeInvocation invocation;
  Toolchain toolchain;
  Strings targets; ///< Each must exist.
  Strings optional_targets;
  Paths included_files; ///< Read by the configure, and named by its arguments.
  Paths linked_objects;
  std::optional<ProfileCopy> profile;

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
    for (const InitialCache& cache : invocation.caches())
      inputs.digest(cache.file, hash_text(to_text(Json(cache.values))));
    for (const fs::path& file : included_files)
      inputs.file(file);
    inputs.files("the compiler", compiler_files(toolchain));
  }

  Outcome<Configured> run(StepContext& context) const {
    const fs::path& tree = invocation.build;
    const std::string compiler = context.hashes().of_all(compiler_files(toolchain));
    const std::string settings = settings_digest(context.hashes());
    prepare_tree(compiler, settings, context);
    if (profile)
      place_profile(*profile, context.out());
    CodeModel::request(tree);
    context.check(invocation.to_command(),
                  "correct the project or the definitions given to it, and run the same command");

    const CodeModel model(tree);
    check_targets_exist(model, targets);
    Paths sources;
    model.for_each_needed(targets, [&](const Target& target) {
      check_target_layout(target, tree);
      sources.insert(sources.end(), target.sources.begin(), target.sources.end());
    });
    Strings absent = optional_targets;
    std::erase_if(absent, [&](const std::string& name) { return model.has(name); });
    Outcome<Configured> outcome{.result = {compiler, invocation.to_args(), absent},
                                .markers = {tree / "CMakeCache.txt", tree / ".cmake/api/v1/reply",
                                            tree / BuildTool{invocation.generator}.manifest()},
                                .digest = compiler + settings};
    if (profile) {
      adapt_profile(*profile, sources, invocation.source, tree, context);
      outcome.outputs.push_back(profile->to);
    }
    write_file(tree / ".pgo-build-settings", settings);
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

  /// Build tools track neither the compiler nor where a tree stands, and CMake keeps a definition
  /// that is no longer given.
  void prepare_tree(const std::string& compiler, const std::string& settings,
                    StepContext& context) const {
    const OutFolder& out = context.out();
    const fs::path& tree = invocation.build;
    const std::string identity =
        hash_text(shell_join({compiler, context.hashes().of_all(linked_objects), tree,
                              invocation.source, BuildTool{invocation.generator}.program()}));
    if (stamp_differs(tree / tree_marker_name, identity)) {
      out.make_empty(tree);
      write_file(tree / tree_marker_name, identity);
    }
    if (stamp_differs(tree / ".pgo-build-settings", settings)) {
      out.discard(tree / "CMakeCache.txt");
      // CMake trusts what it found out about the compiler, even from a run that was cut short.
      std::error_code absent;
      for (const fs::path& entry : Paths(fs::directory_iterator(tree / "CMakeFiles", absent), {}))
        if (fs::exists(entry / "CMakeSystem.cmake"))
          out.discard(entry);
    }
    out.discard(tree / ".pgo-build-settings");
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
  return names;
}

Configure configure_for(const Plan& plan, const Stage& stage, const Results& results) {
  StageSpec spec = stage.spec;
  Configure configure{.toolchain =
                          spec.kind == StageKind::Stage1 ? *plan.tools.host : plan.tools.compiler,
                      .targets = required_targets(plan, spec),
                      .optional_targets = plan.project->optional_targets(spec),
                      .included_files = plan.project->included_files(),
                      .linked_objects = stage.linked_objects};
  if (stage.profile)
    configure.profile = {.from = stage.profile->file,
                         .to = stage_profile(plan, spec.name, *stage.profile, results),
                         .llvm_profdata =
                             stage.profile_holds_paths ? plan.tools.compiler.profdata : ""};
  // With the tree's path mapped away, stages share their parses, and out folders their results.
  spec.flags.add({.compile = {"-ffile-prefix-map=" + plan.layout.tree(spec.name).string() + "=."},
                  .lto_link = {"@" + plan.layout.lto_jobs().string()}});
  for (const auto& complete : stage.completions)
    complete(spec, results);
  configure.invocation = plan.project->invocation(spec, results);
  return configure;
}

} // namespace

StepRef<Configured> add_configure(Plan& plan, const Stage& stage) {
  Step step{configure_step_name(stage.spec.name), plan.with_compiler(stage.needs), stage.after};
  if (stage.profile)
    step.needs.push_back(stage.profile->step);
  return plan.graph.add(
      step, [&plan, stage](const Results& results) { return configure_for(plan, stage, results); });
}

} // namespace pgo_build
