// What CMake's File API says about a configured tree.
#pragma once

#include "pgo_build/journal/targets.hpp"
#include "pgo_build/support/json.hpp"

namespace pgo_build {

// Records of the out folder hold these names too.
NLOHMANN_JSON_SERIALIZE_ENUM(TargetKind, {{TargetKind::Other, "UTILITY"},
                                          {TargetKind::Program, "EXECUTABLE"},
                                          {TargetKind::SharedLibrary, "SHARED_LIBRARY"},
                                          {TargetKind::Plugin, "MODULE_LIBRARY"},
                                          {TargetKind::StaticLibrary, "STATIC_LIBRARY"},
                                          {TargetKind::Objects, "OBJECT_LIBRARY"}})

class CodeModel final : public TreeModel {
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

  [[nodiscard]] Strings target_names() const override;
  [[nodiscard]] bool has(const std::string& name) const override {
    return target_files_.contains(name);
  }
  [[nodiscard]] Target target(const std::string& name) const override;
  [[nodiscard]] std::vector<CompileGroup> compile_groups(const std::string& target) const override;
  [[nodiscard]] InstallRules install_rules() const override;
  [[nodiscard]] std::string after_link_of(const Target& target) const override;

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
