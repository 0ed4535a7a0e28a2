// A makefile, with or without a configure script. It builds in place, in the copy of the source.
#include "pgo_build/buildsys/afresh/adapter.hpp"
#include "pgo_build/buildsys/observations.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <unistd.h>

namespace pgo_build {
namespace {

/// The first of these files that the folder has; else empty.
std::string first_file(const fs::path& folder, const Strings& names) {
  for (const std::string& name : names)
    if (fs::is_regular_file(folder / name))
      return name;
  return "";
}

std::string makefile_in(const fs::path& folder) {
  return first_file(folder, {"GNUmakefile", "makefile", "Makefile"});
}

/// Those of the top makefile and of the files beside it that it may include.
Strings makefile_lines(const fs::path& folder) {
  const std::string makefile = makefile_in(folder);
  Strings lines;
  for (const std::string& name : names_in(folder))
    if ((name == makefile || name.ends_with(".mk")) && fs::is_regular_file(folder / name))
      append(lines, split(read_file(folder / name), '\n'));
  return lines;
}

/// The last value that a line outside any conditional gives the variable, by one of `operators`.
std::string assigned(const Strings& lines, const std::string& name, const Strings& operators) {
  std::string value;
  int depth = 0;
  for (const std::string& line : lines) {
    const std::string_view text = line.starts_with('\t') ? "" : trim(line);
    depth += (text.starts_with("if") ? 1 : 0) - (text.starts_with("endif") ? 1 : 0);
    const std::string_view rest = text.starts_with(name) ? trim(text.substr(name.size())) : "";
    for (const std::string& sign : operators)
      if (depth == 0 && rest.starts_with(sign))
        value = trim(rest.substr(sign.size(), rest.find('#') - sign.size()));
  }
  return value;
}

bool has_rule(const Strings& lines, const std::string& goal) {
  return std::ranges::any_of(lines, [&](const std::string& line) {
    const std::size_t colon = line.find_first_of(":=\t#");
    return colon != std::string::npos && line[colon] == ':' && line.substr(colon, 2) != ":=" &&
           contains(split(line.substr(0, colon), ' '), goal);
  });
}

/// The last of `option_values`; empty if there is none.
std::string argument(const Strings& args, const std::string& name) {
  const Strings values = option_values(args, name);
  return values.empty() ? "" : values.back();
}

/// What the user gives a variable, apart from the environment.
std::string given_value(const ProjectSettings& settings, const std::string& name) {
  for (const Strings* args : {&settings.build_args, &settings.configure_args})
    if (std::string value = argument(*args, name); !value.empty())
      return value;
  return settings.defines.contains(name) ? settings.defines.at(name) : "";
}

/// NAME=VALUE, with the stage's script in place of a compiler. Any other argument stays.
std::string through_wrapper(const StageTree& stage, const std::string& arg) {
  const std::size_t start = arg.find('=') + 1;
  Strings words = compiler_words(shell_split(arg.substr(start)));
  const std::string& script = arg.starts_with("CC=") ? stage.cc : stage.cxx;
  if (!(arg.starts_with("CC=") || arg.starts_with("CXX=")) || words.empty() || script.empty())
    return arg;
  words.front() = script;
  return arg.substr(0, start) + shell_join(words);
}

class Make final : public Adapter {
public:
  explicit Make(fs::path source) : source_(std::move(source)) {}

  [[nodiscard]] std::map<std::string, std::string>
  programs(const ProjectSettings& settings) const override {
    std::map<std::string, std::string> programs{{"make", "make"}};
    if (must_generate_script(settings))
      programs["autoreconf"] = "autoconf, automake and libtool";
    return programs;
  }

  [[nodiscard]] CompilerChoice compiler(const ProjectSettings& settings) const override {
    const std::string host = argument(settings.configure_args, "--host");
    const auto words_of = [&](const char* name, const Strings& usual) {
      std::string value = given_value(settings, name);
      if (value.empty())
        value = environment(name);
      if (value.empty() && !host.empty())
        value = host + "-" + usual.back();
      if (!value.empty() || !script(settings).empty())
        return compiler_words(shell_split(value));
      // The usual name leaves the choice open, so that a setting which needs clang gets it.
      const Strings words =
          compiler_words(split(assigned(makefile_lines(source_), name, {"=", ":="}), ' '));
      const bool chooses =
          !words.empty() && !contains(usual, words[0]) && !find_program(words[0]).empty();
      return chooses ? Strings{words[0]} : Strings();
    };
    CompilerChoice choice =
        choice_of_commands(words_of("CC", {"cc", "gcc"}), words_of("CXX", {"c++", "g++"}));
    choice.names_system = !host.empty();
    append(choice.flags,
           shell_split(environment("CFLAGS") + " " + given_value(settings, "CFLAGS")));
    return choice;
  }

  [[nodiscard]] OwnChoices own_choices(const ProjectSettings& settings) const override {
    OwnChoices own;
    for (const char* name : {"CFLAGS", "CXXFLAGS", "LDFLAGS"})
      append(own.flags, shell_split(given_value(settings, name)));
    return own;
  }

  [[nodiscard]] fs::path build_folder(const StageTree& stage) const override {
    return stage.source;
  }
  [[nodiscard]] fs::path object_root(const StageTree& stage) const override { return stage.root; }

  [[nodiscard]] Commands clean(const StageTree& stage) const override {
    if (makefile_in(stage.source).empty() && stage.settings.build_args.empty())
      return {};
    return {build(stage, {"-k", "clean"}, "1"), build(stage, {"-k", "distclean"}, "1")};
  }

  [[nodiscard]] Commands configure(const StageTree& stage) const override {
    const ProjectSettings& settings = stage.settings;
    if (script(settings).empty() && !settings.configure_args.empty())
      throw bad_input(
          "there are arguments for configure, but the project has no such script",
          R"(give --make-arg or -D instead, or name the script in "make": {"configure": FILE})");
    Commands commands;
    if (must_generate_script(settings)) {
      const std::string own =
          first_file(source_, {"autogen.sh", "buildconf", "bootstrap", "bootstrap.sh"});
      commands.push_back(
          command(stage, own.empty() ? Strings{"autoreconf", "-fi"} : starting(own)));
      commands.back().env["NOCONFIGURE"] = "1";
    }
    if (script(settings).empty())
      return commands;
    Strings args = starting(script(settings));
    if (takes_prefix(settings))
      args.push_back("--prefix=" + stage.prefix.string());
    for (const std::string& arg : settings.configure_args)
      if (!stage.is_prefix_given || !arg.starts_with("--prefix="))
        args.push_back(through_wrapper(stage, arg));
    commands.push_back(command(stage, args));
    return commands;
  }

  [[nodiscard]] bool has_tests(const StageTree& stage) const override {
    const Strings lines = makefile_lines(stage.source);
    // A rule for any goal may hand these on to another makefile.
    return std::ranges::any_of(Strings{"check", "test", ".DEFAULT", "%"},
                               [&](const std::string& goal) { return has_rule(lines, goal); });
  }

  [[nodiscard]] Strings goals(const StageTree& stage, const Wanted& /*wanted*/) const override {
    return stage.settings.goals;
  }

  [[nodiscard]] Command build(const StageTree& stage, const Strings& goals,
                              const std::string& jobs) const override {
    Strings args{"make", "-j" + jobs};
    for (const std::string& name : prefix_variables(stage))
      args.push_back(name + "=" + stage.prefix.string());
    for (const auto& [name, value] : stage.settings.defines)
      if (!is_for_configure(name, stage.settings))
        args.push_back(through_wrapper(stage, name + "=" + value));
    for (const std::string& arg : stage.settings.build_args)
      args.push_back(through_wrapper(stage, arg));
    append(args, goals);
    return command(stage, args);
  }

  [[nodiscard]] Command test(const StageTree& stage, const Strings& args,
                             const std::string& jobs) const override {
    const Strings lines = makefile_lines(stage.source);
    Strings words{has_rule(lines, "test") && !has_rule(lines, "check") ? "test" : "check"};
    append(words, args);
    return build(stage, words, jobs);
  }

  /// Install rules are seldom safe to run in parallel.
  [[nodiscard]] Command install(const StageTree& stage, const InstallJob& job) const override {
    Strings words = job.targets.value_or(Strings{"install"});
    words.push_back("DESTDIR=" + job.destdir.string());
    return build(stage, words, "1");
  }

  [[nodiscard]] std::optional<Command> try_install(const StageTree& stage,
                                                   const InstallJob& job) const override {
    Command dry_run = install(stage, job);
    dry_run.args.emplace_back("-n");
    return dry_run;
  }

  [[nodiscard]] fs::path prefix(const StageTree& stage) const override {
    const ProjectSettings& settings = stage.settings;
    for (const std::string& own :
         {stage.is_prefix_given ? "" : argument(settings.configure_args, "--prefix"),
          given_value(settings, "PREFIX"), given_value(settings, "prefix")})
      if (own.starts_with('/'))
        return own;
    return takes_prefix(settings) || !prefix_variables(stage).empty() ? stage.prefix : "";
  }

private:
  /// A configure.ac beside a makefile is optional, as git's is, unless that makefile is its result.
  [[nodiscard]] bool must_generate_script(const ProjectSettings& settings) const {
    return settings.configure_script.empty() && !fs::exists(source_ / "configure") &&
           !first_file(source_, {"configure.ac", "configure.in"}).empty() &&
           (makefile_in(source_).empty() ||
            !first_file(source_, {"Makefile.am", "Makefile.in"}).empty());
  }

  /// From the source folder; empty if there is none.
  [[nodiscard]] std::string script(const ProjectSettings& settings) const {
    if (!settings.configure_script.empty())
      return settings.configure_script;
    return must_generate_script(settings) ? "configure"
                                          : first_file(source_, {"configure", "auto/configure"});
  }

  [[nodiscard]] std::string script_text(const ProjectSettings& settings) const {
    const fs::path file = source_ / (must_generate_script(settings)
                                         ? first_file(source_, {"configure.ac", "configure.in"})
                                         : script(settings));
    return fs::is_regular_file(file) ? read_file(file) : "";
  }

  [[nodiscard]] Strings starting(const std::string& script) const {
    const fs::path file = source_ / script;
    const std::string path = fs::path(".") / script;
    return fs::exists(file) && ::access(file.c_str(), X_OK) != 0 ? Strings{"sh", path}
                                                                 : Strings{path};
  }

  /// A short script of the project's own may know no options.
  [[nodiscard]] bool takes_prefix(const ProjectSettings& settings) const {
    const std::string text = to_lower(script_text(settings));
    return must_generate_script(settings) || contains(text, "prefix") || contains(text, "exec ");
  }

  /// Those with a folder for their default. Another PREFIX may be that of a cross compiler.
  [[nodiscard]] Strings prefix_variables(const StageTree& stage) const {
    const Strings lines = script(stage.settings).empty() ? makefile_lines(source_) : Strings();
    Strings names{"PREFIX", "prefix"};
    std::erase_if(names, [&](const std::string& name) {
      const std::string value = assigned(lines, name, {"=", ":=", "?="});
      return !value.starts_with('/') && !value.starts_with("$(HOME)");
    });
    return names;
  }

  /// On make's command line, such a variable would undo what configure added to it.
  [[nodiscard]] bool is_for_configure(const std::string& name,
                                      const ProjectSettings& settings) const {
    return !script(settings).empty() &&
           (contains({"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LIBS"}, name) ||
            contains(script_text(settings), name));
  }

  /// The compiler goes by its name, since makefiles and scripts would cut a path at its blanks.
  [[nodiscard]] Command command(const StageTree& stage, Strings args) const {
    Command command{.args = std::move(args), .cwd = stage.source, .env = without_make_flags()};
    Definitions variables = script(stage.settings).empty() ? Definitions() : stage.settings.defines;
    for (const auto& [name, script] : {std::pair("CC", stage.cc), {"CXX", stage.cxx}})
      if (!script.empty())
        variables.emplace(name, environment(name).empty() ? script : environment(name));
    for (const auto& [name, value] : variables)
      command.env[name] = through_wrapper(stage, name + "=" + value).substr(name.size() + 1);
    command.env["PATH"] = stage.tools.string() + ":" + environment("PATH");
    return command;
  }

  fs::path source_;
};

} // namespace

std::unique_ptr<Adapter> make_adapter(const fs::path& source) {
  return std::make_unique<Make>(source);
}

} // namespace pgo_build
