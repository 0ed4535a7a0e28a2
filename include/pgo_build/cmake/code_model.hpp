// What CMake's File API says about a configured tree.
#pragma once

#include "pgo_build/support/json.hpp"

namespace pgo_build {

struct Target {
  std::string name;
  std::string type;    ///< As CMake spells it, such as "EXECUTABLE" or "UTILITY".
  fs::path file;       ///< Empty unless it is a program or a library.
  fs::path object_dir; ///< Its objects lie below this folder.
  Paths sources;       ///< Those that are compiled, absolute.
  Paths objects;       ///< Those among its sources, from a custom command or an object library.
  Strings link_flags;
  Strings dependencies;

  [[nodiscard]] bool is_loadable() const {
    return type == "EXECUTABLE" || type == "SHARED_LIBRARY" || type == "MODULE_LIBRARY";
  }
};

/// Sources of one target that are compiled alike.
struct CompileGroup {
  std::string language;
  std::string flags;
  Paths sources;
};

/// What `cmake --install` reads.
struct InstallRules {
  Strings targets;
  Paths files; ///< Files and folders that are installed as they are.
  Paths optional_files;
  Paths scripts;
  bool runs_code = false; ///< There is an install(CODE) or an install(SCRIPT).
};

class CodeModel {
public:
  /// Asks CMake to write the model at each configure.
  static void request(const fs::path& build);
  /// Changes whenever CMake runs.
  static std::string revision(const fs::path& build);
  /// Changes only when the targets, their commands or the install rules do.
  static std::string digest(const fs::path& build);
  /// The CMake code, and the templates of configure_file, that the configure read.
  static Paths configure_inputs(const fs::path& build);
  /// Where the compilers look for headers and libraries without being told.
  static Paths compiler_folders(const fs::path& build);

  explicit CodeModel(fs::path build);

  [[nodiscard]] Strings target_names() const;
  [[nodiscard]] bool has(const std::string& name) const { return target_files_.contains(name); }
  [[nodiscard]] Target target(const std::string& name) const;
  [[nodiscard]] std::vector<CompileGroup> compile_groups(const std::string& target) const;
  /// Visits those of `names` that are targets, and all that they depend on, once each.
  void for_each_needed(const Strings& names, const std::function<void(const Target&)>& visit) const;
  [[nodiscard]] InstallRules install_rules() const;

private:
  struct Directory {
    fs::path build;
    std::string json_file;
    std::optional<std::size_t> parent;
  };

  void add_install_rule(const Json& rule, InstallRules& rules) const;

  fs::path build_;
  fs::path source_;
  std::map<std::string, std::string> target_files_;
  std::map<std::string, std::string> names_by_id_;
  std::vector<Directory> directories_;
};

} // namespace pgo_build
