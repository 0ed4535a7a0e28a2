// The record of what pgo-build put in final/, which tells its own files from the user's.
#pragma once

#include "pgo_build/engine/file_hashes.hpp"
#include "pgo_build/engine/out_folder.hpp"

#include <map>

namespace pgo_build {

/// What stands at a path: a folder's mode, or a hash of a link's text or of a file's contents.
std::string entry_digest(const fs::path& path, FileHashes& hashes);

/// The digest of everything below a folder, by relative name. A folder sorts before its contents.
using Entries = std::map<fs::path, std::string>;
Entries entries_under(const fs::path& root, FileHashes& hashes);

class Published {
public:
  /// Reads the record that is kept in `folder`, if there is one.
  Published(fs::path folder, const OutFolder& out);

  [[nodiscard]] bool has(const fs::path& name) const;
  /// False for what someone else made, or has changed since.
  [[nodiscard]] bool owns(const fs::path& name, const std::string& digest) const;
  /// Records these beside the earlier entries, for as long as either may be in place.
  void add(const Entries& entries);
  void keep_only(const Entries& entries);

private:
  fs::path folder_;
  const OutFolder& out_;
  std::set<std::pair<fs::path, std::string>> entries_;
};

} // namespace pgo_build
