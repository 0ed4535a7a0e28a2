// The files that a step read without declaring them beforehand, kept for the next run to compare.
// SourceIndex does the same for a whole source folder, in less space.
#pragma once

#include "pgo_build/engine/file_hashes.hpp"

#include <map>
#include <optional>

namespace pgo_build {

/// Values by subject, such as a hash by a file's path. Only a subject may hold a tab, and none a
/// newline.
using Seen = std::map<std::string, std::string>;
/// By kind.
using Observations = std::map<std::string, Seen>;

/// Nothing if the file is absent, damaged, or of another version.
std::optional<Observations> load_observations(const fs::path& file);
void save_observations(const fs::path& file, const Observations& observations);

/// Stands for a file's contents and whether it may be run.
std::string look_at_file(const fs::path& file, FileHashes& hashes);

/// Goes before the value of something that changed while the step ran, which may thus have read an
/// earlier state. No look gives such a value, so the next run finds a change.
inline constexpr const char* unsure_mark = "?";

struct WatchedFile {
  fs::path path;
  bool changed_during_step = false;
  bool is_surely_read = true; ///< False if only the text of a command names it.
};

/// Adds a file to `now`; `before` is from the step's last run. A file that changes during two runs
/// in a row is one that the step itself writes, if it comes out the same or is not surely read.
void watch_file(const WatchedFile& file, const Seen& before, Seen& now, FileHashes& hashes);

} // namespace pgo_build
