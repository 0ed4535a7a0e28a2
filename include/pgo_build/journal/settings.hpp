// The file in a tree that tells pgo-build-cc the stage's flags. Each line is NAME=WORDS.
//
//   compile, fortran, link, lto_link  the flags, by the kind of command
//   compile_without:T, link_without:T those of them that the target T goes without
//   link_of:T, link_last:T            further flags of its link
//   lists_link_inputs                 the linker takes --dependency-file
//   runtime_source, fortran_runtime   paths of the profile runtime's parts
//
// Only in a tree that holds a copy of the source, where T is the name of the linked file:
//
//   configuring                       all commands are probes, and get no flags
//   compiler                          a hash of it; marks such a tree
//   link_jobs                         how many links may run at once
//   uninstrumented, profile_options   sources and folders, and the flags that they go without
#pragma once

#include "pgo_build/support/files.hpp"

#include <map>

namespace pgo_build {

class WrapperSettings {
public:
  /// Empty if the file is missing, damaged, or of another version.
  static WrapperSettings read(const fs::path& tree);
  static fs::path file_in(const fs::path& tree);

  [[nodiscard]] bool is_sound() const { return is_sound_; }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  /// As it is written; empty if there is none.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] Strings words(const std::string& name) const;

  /// Those that are for one target.
  [[nodiscard]] std::map<std::string, Strings> of_targets() const;

  void set(const std::string& name, const Strings& words);
  [[nodiscard]] std::string contents() const;

private:
  std::map<std::string, std::string> values_;
  bool is_sound_ = false;
};

} // namespace pgo_build
