// Meson with ninja. It builds in a folder inside the copy of the source, as its users do.
#include "pgo_build/buildsys/afresh/adapter.hpp"
#include "pgo_build/buildsys/afresh/machine_files.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// The options that the user sets, in either way.
Definitions user_options(const ProjectSettings& settings) {
  Definitions options;
  for (const char* name : {"buildtype", "optimization", "prefix"})
    for (const std::string& value :
         option_values(settings.configure_args, std::string("--") + name))
      options[name] = value;
  for (const std::string& arg : settings.configure_args)
    if (const std::size_t equals = arg.find('=');
        arg.starts_with("-D") && equals != std::string::npos)
      options[arg.substr(2, equals - 2)] = arg.substr(equals + 1);
  for (const auto& [name, value] : settings.defines)
    options[name] = value;
  return options;
}

std::string as_meson_list(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words)
    quoted.push_back("'" + word + "'");
  return "[" + join(quoted, ", ") + "]";
}

TargetKind kind_in_meson(const std::string& type) {
  static const std::map<std::string, TargetKind> kinds{
      {"executable", TargetKind::Program},
      {"shared library", TargetKind::SharedLibrary},
      {"shared module", TargetKind::Plugin},
      {"static library", TargetKind::StaticLibrary}};
  return kinds.contains(type) ? kinds.at(type) : TargetKind::Other;
}

class Meson final : public Adapter {
public:
  explicit Meson(fs::path source) : source_(std::move(source)) {}

  [[nodiscard]] std::map<std::string, std::string>
  programs(const ProjectSettings& /*settings*/) const override {
    return {{"meson", "meson"}, {"ninja", "ninja-build"}};
  }

  [[nodiscard]] CompilerChoice compiler(const ProjectSettings& settings) const override {
    const MachineFiles machine = machine_files(settings);
    CompilerChoice choice =
        choice_of_commands(own_compiler(machine["c"], "CC"), own_compiler(machine["cpp"], "CXX"));
    choice.emulator = machine["exe_wrapper"];
    choice.names_system = is_cross(settings);
    append(choice.flags, machine["c_args"]);
    append(choice.flags,
           shell_split(environment("CFLAGS") + " " + user_options(settings)["c_args"]));
    return choice;
  }

  [[nodiscard]] OwnChoices own_choices(const ProjectSettings& settings) const override {
    Definitions options = user_options(settings);
    OwnChoices own{.sets_lto = options.contains("b_lto"),
                   .is_release = !options.contains("optimization") &&
                                 contains(Strings{"", "release"}, options["buildtype"])};
    for (const char* name : {"c_args", "cpp_args", "c_link_args", "cpp_link_args"})
      append(own.flags, shell_split(options[name]));
    return own;
  }

  [[nodiscard]] fs::path build_folder(const StageTree& stage) const override {
    return stage.source / "meson-build";
  }
  [[nodiscard]] fs::path object_root(const StageTree& stage) const override {
    return build_folder(stage);
  }

  /// As the last machine file, it wins over the user's and over the environment.
  [[nodiscard]] std::map<fs::path, std::string> files(const StageTree& stage) const override {
    if (contains(stage.tools.string(), "'"))
      throw bad_input(
          "the out folder's path holds a single quote, which Meson's machine files cannot",
          "choose another --out-dir");
    std::string text = "[binaries]\n";
    const auto add = [&](const std::string& entry, const std::string& script, Strings words) {
      words.resize(std::max<std::size_t>(words.size(), 1));
      words.front() = stage.tools / script;
      if (!script.empty() && fs::exists(words.front()))
        text += entry + " = " + as_meson_list(words) + "\n";
    };
    const MachineFiles machine = machine_files(stage.settings);
    add("c", stage.cc, own_compiler(machine["c"], "CC"));
    add("cpp", stage.cxx, own_compiler(machine["cpp"], "CXX"));
    for (const char* tool : {"ar", "strip"})
      add(tool, tool, {});
    return {{machine_file(stage), text}};
  }

  [[nodiscard]] Commands configure(const StageTree& stage) const override {
    const ProjectSettings& settings = stage.settings;
    const Definitions options = user_options(settings);
    Strings args{"meson", "setup", build_folder(stage).filename()};
    if (!options.contains("buildtype"))
      args.emplace_back("--buildtype=release");
    if (!options.contains("prefix"))
      args.push_back("--prefix=" + stage.prefix.string());
    else if (stage.is_prefix_given)
      throw bad_input("both --prefix and an option of Meson set the prefix",
                      "leave one of them out");
    for (const auto& [name, value] : settings.defines)
      args.push_back("-D" + name + "=" + value);
    append(args, settings.configure_args);
    append(args, {is_cross(settings) ? "--cross-file" : "--native-file", machine_file(stage)});
    return {{.args = args, .cwd = stage.source, .env = without_make_flags()}};
  }

  /// A target goes by its name, a program first, and by its file's path in the build folder.
  [[nodiscard]] std::optional<DeclaredTargets> targets(const StageTree& stage) const override {
    DeclaredTargets targets;
    for (const Json& entry : introspect(stage, "targets")) {
      const std::string type = entry.at("type");
      const bool has_file = type != "run" && type != "alias" && !entry.at("filename").empty();
      const DeclaredTarget target{.file = has_file ? entry["filename"][0].get<std::string>() : "",
                                  .type = kind_in_meson(type),
                                  .in_all = entry.at("build_by_default"),
                                  .installed = entry.at("installed")};
      const auto [known, is_new] = targets.emplace(entry.at("name"), target);
      DeclaredTarget other = target;
      if (!is_new && target.type != TargetKind::Other &&
          (known->second.type == TargetKind::Other || target.type < known->second.type))
        std::swap(other, known->second);
      if (!is_new && !other.file.empty())
        targets.emplace(from_build_folder(other.file, stage), other);
    }
    return targets;
  }

  [[nodiscard]] bool has_tests(const StageTree& stage) const override {
    return !introspect(stage, "tests").empty();
  }

  [[nodiscard]] Strings goals(const StageTree& stage, const Wanted& wanted) const override {
    const DeclaredTargets declared = *targets(stage);
    Strings goals;
    for (const std::string& name : wanted.targets) {
      const fs::path file = declared.contains(name) ? declared.at(name).file : "";
      append_new(goals, {file.empty() ? name : from_build_folder(file, stage)});
    }
    for (const auto& [name, target] : declared)
      if (wanted.installed && target.installed)
        append_new(goals, {from_build_folder(target.file, stage)});
    if (wanted.tests) // A test need not say which programs it starts.
      append(goals, {"all", "meson-test-prereq"});
    return goals;
  }

  [[nodiscard]] Command build(const StageTree& stage, const Strings& goals,
                              const std::string& jobs) const override {
    return BuildTool{Generator::Ninja, jobs}.command(build_folder(stage), goals);
  }

  /// Without --verbose, it hides the profile runtime's warnings of tests that pass.
  [[nodiscard]] Command test(const StageTree& stage, const Strings& args,
                             const std::string& jobs) const override {
    Command command{.args = {"meson", "test", "--no-rebuild", "--verbose", "--num-processes", jobs},
                    .cwd = build_folder(stage)};
    append(command.args, args);
    return command;
  }

  [[nodiscard]] Command install(const StageTree& stage, const InstallJob& job) const override {
    Command command{.args = {"meson", "install", "--no-rebuild", "--destdir", job.destdir},
                    .cwd = build_folder(stage)};
    if (job.targets)
      command.args.push_back("--tags=" + join(*job.targets, ","));
    return command;
  }

  [[nodiscard]] fs::path prefix(const StageTree& stage) const override {
    for (const Json& option : introspect(stage, "buildoptions"))
      if (option.at("name") == "prefix")
        return option.at("value").get<std::string>();
    return stage.prefix;
  }

private:
  static fs::path machine_file(const StageTree& stage) { return stage.tools / "meson.ini"; }
  static bool is_cross(const ProjectSettings& settings) {
    return !option_values(settings.configure_args, "--cross-file").empty();
  }

  [[nodiscard]] std::string from_build_folder(const fs::path& file, const StageTree& stage) const {
    return real_path(file.parent_path())
        .lexically_relative(real_path(build_folder(stage)))
        .append(file.filename().string())
        .lexically_normal();
  }

  /// Empty in a dry run.
  [[nodiscard]] Json introspect(const StageTree& stage, const std::string& subject) const {
    const fs::path file = build_folder(stage) / "meson-info" / ("intro-" + subject + ".json");
    return fs::exists(file) ? read_json(file) : Json::array();
  }

  [[nodiscard]] MachineFiles machine_files(const ProjectSettings& settings) const {
    MachineFiles machine;
    const char* option = is_cross(settings) ? "--cross-file" : "--native-file";
    for (const std::string& name : option_values(settings.configure_args, option)) {
      if (!fs::is_regular_file(source_ / name))
        throw bad_input(std::string(option) + " " + name + " does not exist",
                        "give its path, from the source folder");
      machine.read(source_ / name);
    }
    return machine;
  }

  /// `named` is what the machine files say.
  static Strings own_compiler(const Strings& named, const char* variable) {
    return compiler_words(named.empty() ? shell_split(environment(variable)) : named);
  }

  fs::path source_;
};

} // namespace

std::unique_ptr<Adapter> meson_adapter(const fs::path& source) {
  return std::make_unique<Meson>(source);
}

} // namespace pgo_build
