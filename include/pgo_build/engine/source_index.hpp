// Tells whether anything in the source folder changed since the last run, as git's index does.
#pragma once

#include "pgo_build/support/files.hpp"

#include <functional>
#include <mutex>
#include <optional>

namespace pgo_build {

using PathTest = std::function<bool(const fs::path&)>;

struct SourceVersion {
  std::string id;     ///< Changes with the name, mode or contents of any file, but not its date.
  std::string change; ///< What gave it this id, such as "src/main.c changed".
};

/// Leaves out version control, build folders, logs, editors' backups, and what lies behind a link
/// to a folder. A file that changes during two runs in a row is taken for one that the runs write
/// themselves, until it changes between runs.
class SourceIndex {
public:
  /// `is_ours` is true for what pgo-build keeps in the out folder.
  SourceIndex(fs::path store, PathTest is_ours)
      : store_(std::move(store)), is_ours_(std::move(is_ours)) {}

  /// Scans the folder at the first call. Later calls give the same answer.
  SourceVersion version(const fs::path& root, const Paths& ignored);
  /// Notes the time, by which the next scan tells what changed during this run.
  void end_run() const;

private:
  fs::path store_;
  PathTest is_ours_;
  std::mutex mutex_;
  std::optional<SourceVersion> version_;
  std::int64_t scanned_at_ = 0;
};

} // namespace pgo_build
