// The targets of a tree, as its journal shows them: what was linked, and the archives that went in.
#pragma once

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/journal/targets.hpp"

#include <map>

namespace pgo_build {

class JournalModel final : public TreeModel {
public:
  /// A target goes by one of `names` if that fits it: its file's path from `build_folder`, or the
  /// file's name. `declared` has the files of the names that the build system knows.
  JournalModel(fs::path tree, fs::path build_folder, const Strings& names,
               const std::map<std::string, fs::path>& declared);

  [[nodiscard]] Strings target_names() const override;
  [[nodiscard]] bool has(const std::string& name) const override { return files_.contains(name); }
  [[nodiscard]] Target target(const std::string& name) const override;
  [[nodiscard]] std::vector<CompileGroup> compile_groups(const std::string& name) const override;
  /// Any shared library may be installed.
  [[nodiscard]] InstallRules install_rules() const override;

  /// True if pgo-build-cc compiled an object that no target is known to hold, as after `ld -r`.
  [[nodiscard]] bool has_stray_objects() const;

private:
  void name_other_files();
  [[nodiscard]] Strings spellings_of(const fs::path& file) const;
  [[nodiscard]] fs::path resolve(const std::string& name);
  [[nodiscard]] fs::path adopt_copy(const fs::path& file);
  [[nodiscard]] std::string name_of(const fs::path& file) const;
  void add_members(Target& archive) const;
  void add_inputs(const JournalEntry& link, Target& target) const;

  fs::path tree_;
  fs::path build_folder_;
  Journal journal_;
  std::map<fs::path, JournalEntry> compiles_;
  std::map<fs::path, JournalEntry> links_; ///< A file may be gone.
  std::map<fs::path, Strings> spellings_;  ///< Of each linked file and each archive.
  std::map<std::string, fs::path> files_;  ///< By target.
};

} // namespace pgo_build
