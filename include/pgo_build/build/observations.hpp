// What a step saw of the world, kept for the next run to compare.
#pragma once

#include "pgo_build/engine/file_hashes.hpp"
#include "pgo_build/plan/layout.hpp"

#include <map>
#include <optional>

namespace pgo_build {

/// Values by kind, then by subject, such as a hash by "file" and a path. Only a subject may hold a
/// tab, and none a newline.
using Observations = std::map<std::string, std::map<std::string, std::string>>;

/// Goes before the value of something that changed while the step ran, which may thus have read an
/// earlier state. No look gives such a value, so the next run finds a change.
inline constexpr const char* unsure_mark = "?";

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

/// Nothing if the file is absent, damaged, or of another version.
std::optional<Observations> load_observations(const fs::path& file);
void save_observations(const fs::path& file, const Observations& observations);

/// Stands for a file's contents and whether it may be run.
std::string look_at_file(const fs::path& file, FileHashes& hashes);

/// True for an environment variable that differs from one shell to the next, or that pgo-build
/// sets.
bool is_incidental_variable(std::string_view name);
/// Stands for the other variables whose NAME=VALUE starts so. A value may be a secret.
std::string hash_environment(std::string_view start = "");

/// The names in a folder, sorted; none if it cannot be read.
Strings names_in(const fs::path& folder);

} // namespace pgo_build
