// What later steps know about a built tree, even once --low-disk has deleted it.
#pragma once

#include "pgo_build/cmake/code_model.hpp"

namespace pgo_build {

struct BuiltTarget {
  std::string type;
  fs::path file;
  std::uint64_t size = 0; ///< 0 if an earlier target has the same file.

  [[nodiscard]] bool is_loadable() const { return Target{.type = type}.is_loadable(); }
};

struct BuiltTree {
  std::string revision; ///< Of the code model that this was read from.
  /// The targets that were asked for and have a file, and the programs and shared libraries that
  /// they depend on.
  std::map<std::string, BuiltTarget> targets;
  InstallRules install;
  Paths test_files;       ///< ctest's scripts, and the files that they name.
  std::string generation; ///< Changes whenever the build tool does any work.
};

PGO_BUILD_JSON(BuiltTarget, type, file, size)
PGO_BUILD_JSON(InstallRules, targets, files, optional_files, scripts, runs_code)
PGO_BUILD_JSON(BuiltTree, revision, targets, install, test_files, generation)

class Project;

/// With `install`, also covers the targets of the project's install rules.
BuiltTree read_built_tree(const Project& project, const fs::path& tree, const Strings& targets,
                          bool install);

} // namespace pgo_build
