#include "pgo_build/actions/configure.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/engine/out_folder.hpp"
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
  return top.filename() == private_folder_name || fs::exists(top / ".pgo-build-tree");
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

class ConfigureAction final : public Action, Configure {
public:
  explicit ConfigureAction(Configure settings) : Configure(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    const fs::path out = invocation.build.parent_path();
    Commands commands{{.args = {"mkdir", "-p", invocation.build}, .cwd = out}};
    if (profile) {
      commands[0].args.push_back(profile->to.parent_path());
      commands.push_back({.args = {"cp", "-R", profile->from, profile->to}, .cwd = out});
    }
    commands.push_back(invocation.to_command());
    return commands;
  }

  void describe(Inputs& inputs) const override {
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

  Outcome run(StepContext& context) override {
    const fs::path& tree = invocation.build;
    const std::string compiler = context.hashes().of_all(compiler_files(toolchain));
    const std::string settings = settings_digest(context.hashes());
    prepare_tree(compiler, settings, context.hashes());
    if (profile)
      place_profile(*profile);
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
    Outcome outcome{
        .facts = {{"compiler", compiler}, {"arguments", invocation.to_args()}, {"absent", absent}},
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
                    FileHashes& hashes) const {
    const fs::path& tree = invocation.build;
    const std::string identity =
        hash_text(shell_join({compiler, hashes.of_all(linked_objects), tree, invocation.source,
                              BuildTool{invocation.generator}.program()}));
    fs::create_directories(tree);
    if (stamp_differs(tree / ".pgo-build-tree", identity)) {
      fs::remove(tree / ".pgo-build-tree");
      for (const fs::path& entry : Paths(fs::directory_iterator(tree), {}))
        fs::remove_all(entry);
      write_file(tree / ".pgo-build-tree", identity);
    }
    if (stamp_differs(tree / ".pgo-build-settings", settings)) {
      fs::remove(tree / "CMakeCache.txt");
      // CMake trusts what it found out about the compiler, even from a run that was cut short.
      std::error_code absent;
      for (const fs::path& entry : Paths(fs::directory_iterator(tree / "CMakeFiles", absent), {}))
        if (fs::exists(entry / "CMakeSystem.cmake"))
          fs::remove_all(entry);
    }
    fs::remove(tree / ".pgo-build-settings");
  }
};

} // namespace

std::unique_ptr<Action> make_action(Configure settings) {
  return std::make_unique<ConfigureAction>(std::move(settings));
}

} // namespace pgo_build
