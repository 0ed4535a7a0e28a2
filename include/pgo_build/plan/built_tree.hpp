// What later steps know about a built tree, even once --low-disk has deleted it.
#pragma once

#include "pgo_build/cmake/code_model.hpp"

namespace pgo_build {

struct BuiltTarget {
  TargetKind type = TargetKind::Other;
  fs::path file;
  std::uint64_t size = 0; ///< 0 if an earlier target has the same file.

  [[nodiscard]] bool is_loadable() const { return is_loadable_kind(type); }
};

struct BuiltTree {
  std::string revision; ///< Of the model that this was read from; empty in a dry run.
  /// The targets that were asked for and have a file, and the programs and shared libraries that
  /// they depend on.
  std::map<std::string, BuiltTarget> targets;
  InstallRules install;
  Paths test_files; ///< What the project's tests may read.
  /// What pgo-build-cc gives single targets or keeps from them, by the name of its setting.
  std::map<std::string, Strings> exceptions;
  std::string generation; ///< Changes with whatever the tree might install.
};

PGO_BUILD_JSON(BuiltTarget, type, file, size)
PGO_BUILD_JSON(InstallRules, targets, files, optional_files, scripts, runs_code)
PGO_BUILD_JSON(BuiltTree, revision, targets, install, test_files, exceptions, generation)

} // namespace pgo_build
