// Meson, or configure and make. An adapter returns commands and data, and runs nothing.
#pragma once

#include "pgo_build/build/build_system.hpp"

namespace pgo_build {

/// Where one stage is built. It holds no flags: pgo-build-cc adds those.
struct StageTree {
  fs::path root;   ///< The copy of the checkout.
  fs::path source; ///< The project's folder in it.
  fs::path tools;  ///< Holds the scripts that stand for the compiler, ar and strip.
  std::string cc;  ///< The names of two of them. `cxx` is empty without a C++ compiler.
  std::string cxx;
  ProjectSettings settings;
  fs::path prefix;
  bool is_prefix_given = false;
};

struct DeclaredTarget {
  fs::path file; ///< Empty if it only runs a command.
  TargetKind type = TargetKind::Other;
  bool in_all = false;
  bool installed = false;
};
using DeclaredTargets = std::map<std::string, DeclaredTarget>;

struct Wanted {
  Strings targets;
  bool installed = false; ///< Also all that the install needs.
  bool tests = false;
};

class Adapter {
public:
  virtual ~Adapter() = default;

  /// Those that it needs, each with its Debian package.
  [[nodiscard]] virtual std::map<std::string, std::string>
  programs(const ProjectSettings& settings) const = 0;
  /// The one that the project's own build would take.
  [[nodiscard]] virtual CompilerChoice compiler(const ProjectSettings& settings) const = 0;
  [[nodiscard]] virtual OwnChoices own_choices(const ProjectSettings& settings) const = 0;

  [[nodiscard]] virtual fs::path build_folder(const StageTree& stage) const = 0;
  /// See `BuildSystem::object_root`.
  [[nodiscard]] virtual fs::path object_root(const StageTree& stage) const = 0;
  /// They remove what a build in the source folder left. The second is the more thorough.
  [[nodiscard]] virtual Commands clean(const StageTree& /*stage*/) const { return {}; }
  /// The files that `configure` needs, with their text.
  [[nodiscard]] virtual std::map<fs::path, std::string> files(const StageTree& /*stage*/) const {
    return {};
  }
  [[nodiscard]] virtual Commands configure(const StageTree& stage) const = 0;

  /// Of a configured tree. Nothing if only the journal of a build can tell.
  [[nodiscard]] virtual std::optional<DeclaredTargets> targets(const StageTree& /*stage*/) const {
    return std::nullopt;
  }
  [[nodiscard]] virtual bool has_tests(const StageTree& stage) const = 0;
  /// No goals: the default ones.
  [[nodiscard]] virtual Strings goals(const StageTree& stage, const Wanted& wanted) const = 0;
  [[nodiscard]] virtual Command build(const StageTree& stage, const Strings& goals,
                                      const std::string& jobs) const = 0;
  [[nodiscard]] virtual Command test(const StageTree& stage, const Strings& args,
                                     const std::string& jobs) const = 0;

  [[nodiscard]] virtual Command install(const StageTree& stage, const InstallJob& job) const = 0;
  /// Prints what `install` would run. Nothing if its rules are sure to exist and to obey DESTDIR.
  [[nodiscard]] virtual std::optional<Command> try_install(const StageTree& /*stage*/,
                                                           const InstallJob& /*job*/) const {
    return std::nullopt;
  }
  /// The prefix that the install went to; empty if only its files can tell.
  [[nodiscard]] virtual fs::path prefix(const StageTree& stage) const = 0;
};

/// `source` is the user's own folder.
std::unique_ptr<Adapter> meson_adapter(const fs::path& source);
std::unique_ptr<Adapter> make_adapter(const fs::path& source);

/// The words of a value such as CC="ccache gcc -m32", from the compiler on.
Strings compiler_words(Strings words);
/// From the `compiler_words` for C and for C++, either of which may be empty.
CompilerChoice choice_of_commands(const Strings& cc, const Strings& cxx);
/// The value of each NAME=VALUE among `args`, and of each NAME VALUE if that is an option.
Strings option_values(const Strings& args, const std::string& name);

} // namespace pgo_build
