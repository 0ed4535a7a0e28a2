// The builds that a project starts with ExternalProject_Add, as caches/stage-flags.cmake lists
// them.
#pragma once

#include "pgo_build/engine/file_hashes.hpp"
#include "pgo_build/engine/out_folder.hpp"

namespace pgo_build {

/// The list's name in a tree.
inline constexpr const char* external_projects_name = ".pgo-build-external-projects";

struct ExternalProject {
  std::string name;
  fs::path stamps; ///< Holds a file for each step that is done.
  fs::path build;
  Paths inputs; ///< The local folders, archives, patches and scripts that it is made from.

  [[nodiscard]] std::string hash_inputs(const fs::path& source, FileHashes& hashes) const;
  /// Its own build tool may miss a change, so every step runs again in an empty folder. False if
  /// none had run.
  [[nodiscard]] bool start_over(const fs::path& tree, const OutFolder& out) const;
  /// Lets its own build tool look for work.
  void build_again(const fs::path& tree, const OutFolder& out) const;
};

/// None if the list is absent.
std::vector<ExternalProject> read_external_projects(const fs::path& list);

} // namespace pgo_build
