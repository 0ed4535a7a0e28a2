// Hashes of files' contents, remembered between runs for as long as a file provably stays the same.
#pragma once

#include "pgo_build/support/files.hpp"

#include <map>
#include <mutex>

namespace pgo_build {

class FileHashes {
public:
  /// What `of` gives for a path that does not exist.
  static constexpr const char* missing = "missing";

  explicit FileHashes(fs::path store);

  /// The hash of a file, or of the names and contents of all in a folder for which `skip` is false.
  std::string of(const fs::path& path, const std::function<bool(const fs::path&)>& skip = {});
  /// One hash for the contents of several files or folders, wherever they are.
  std::string of_all(const Paths& paths);

  /// Keeps the entries that this run used.
  void save() const;

private:
  struct Entry {
    std::string stamp;
    std::string hash;
    bool used = false;
  };

  std::string of_file(const fs::path& file);

  fs::path store_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

} // namespace pgo_build
