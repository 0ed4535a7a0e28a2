// Hashes of files' contents, remembered between runs for as long as a file provably stays the same.
#pragma once

#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/engine/source_index.hpp"

#include <map>
#include <mutex>

namespace pgo_build {

class FileHashes {
public:
  /// What `of` gives for a path that does not exist.
  static constexpr const char* missing = "missing";

  /// `is_ours` is true for what pgo-build keeps in the out folder.
  explicit FileHashes(fs::path store, PathTest is_ours = [](const fs::path&) { return false; });
  /// With those that the out folder's last run saved.
  explicit FileHashes(const OutFolder& out);

  /// The hash of a file, or of the names and contents of all in a folder for which `skip` is false.
  std::string of(const fs::path& path, const PathTest& skip = {});
  /// One hash for the contents of several files or folders, wherever they are.
  std::string of_all(const Paths& paths);
  /// Like `of`, but modes count too, and a symbolic link counts by its text.
  std::string of_tree(const fs::path& path);

  [[nodiscard]] SourceIndex& sources() { return sources_; }
  [[nodiscard]] bool is_ours(const fs::path& path) const { return is_ours_(path); }

  /// Ends the run. Keeps the entries that it used.
  void save() const;

private:
  struct Entry {
    std::string stamp;
    std::string hash;
    bool used = false;
  };

  std::string of_file(const fs::path& file);

  fs::path store_;
  PathTest is_ours_;
  SourceIndex sources_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

} // namespace pgo_build
