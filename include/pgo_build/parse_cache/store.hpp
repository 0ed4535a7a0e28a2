// The cache folder: a file for each key, within a size limit. Any number of processes may share it.
#pragma once

#include "pgo_build/parse_cache/child.hpp"

#include <optional>

namespace pgo_build {

class ParseStore {
public:
  ParseStore(const fs::path& folder, std::uint64_t limit_bytes);

  /// The entry as it is now, whatever replaces or evicts it later. Empty if there is none.
  [[nodiscard]] std::optional<InheritedFile> open(const std::string& key) const;
  /// Empty if there is no such entry, or it cannot be read.
  [[nodiscard]] std::string load(const std::string& key) const;
  /// Replaces the entry, and evicts those unused for longest. Without room, does nothing.
  void save(const std::string& key, std::string_view bytes) const;
  /// Waits until no other process holds the key's lock, which lasts as long as the result.
  [[nodiscard]] Descriptor lock(const std::string& key) const;

private:
  void account_for(std::uint64_t added_bytes) const;
  [[nodiscard]] std::uint64_t evict() const;

  fs::path entries_;
  fs::path size_file_;
  fs::path lock_file_;
  std::uint64_t limit_bytes_;
};

} // namespace pgo_build
