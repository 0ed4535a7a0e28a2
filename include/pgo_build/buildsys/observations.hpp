// What a configure or a build may see besides single files: the source folder and the environment.
#pragma once

#include "pgo_build/engine/watched_files.hpp"
#include "pgo_build/plan/layout.hpp"

namespace pgo_build {

struct SourceFolder {
  fs::path root;
  Paths ignored; ///< Files in it that only pgo-build reads or writes.

  [[nodiscard]] SourceVersion version(FileHashes& hashes) const {
    return hashes.sources().version(root, ignored);
  }
};

inline fs::path observations_file(const Layout& layout, const std::string& step) {
  return layout.hidden() / "inputs" / safe_file_name(step);
}

/// True for an environment variable that differs from one shell to the next, or that pgo-build
/// sets.
bool is_incidental_variable(std::string_view name);
/// Stands for the other variables whose NAME=VALUE starts so. A value may be a secret.
std::string hash_environment(std::string_view start = "");

} // namespace pgo_build
