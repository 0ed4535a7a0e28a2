#include "pgo_build/ship/published.hpp"

#include "pgo_build/support/hash.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace pgo_build {
namespace {

/// The record is this header, then "DIGEST NAME" for each entry; each of them ends in a zero byte.
constexpr const char* record_name = "published";
constexpr const char* record_header = "pgo-build published files 2";
/// Version 1 has a file's name on each line, and no digests.
constexpr const char* first_record_name = "published-files";
constexpr const char* any_digest = "*";

} // namespace

std::string entry_digest(const fs::path& path, FileHashes& hashes) {
  const fs::file_status status = fs::symlink_status(path);
  if (fs::is_symlink(status))
    return "link:" + hash_text(fs::read_symlink(path).string());
  if (fs::is_directory(status)) // Without the set-group-ID bit, which a folder inherits.
    return fmt::format("folder:{:o}", static_cast<unsigned>(status.permissions() & fs::perms::all));
  return ::access(path.c_str(), R_OK) == 0 ? hashes.of(path) : "unreadable";
}

Entries entries_under(const fs::path& root, FileHashes& hashes) {
  Entries entries;
  for (const fs::path& path : fs::recursive_directory_iterator(root))
    entries[path.lexically_relative(root)] = entry_digest(path, hashes);
  return entries;
}

Published::Published(fs::path folder, const OutFolder& out)
    : folder_(std::move(folder)), out_(out) {
  if (fs::exists(folder_ / first_record_name))
    for (const std::string& file : split(read_file(folder_ / first_record_name), '\n'))
      for (fs::path name = file; name.has_filename(); name = name.parent_path())
        entries_.emplace(name, any_digest);
  if (fs::exists(folder_ / record_name))
    for (const std::string& entry : split(read_file(folder_ / record_name), '\0'))
      if (const std::size_t space = entry.find(' '); entry != record_header)
        entries_.emplace(entry.substr(space + 1), entry.substr(0, space));
}

bool Published::has(const fs::path& name) const {
  const auto first = entries_.lower_bound({name, ""});
  return first != entries_.end() && first->first == name;
}

bool Published::owns(const fs::path& name, const std::string& digest) const {
  return entries_.contains({name, digest}) || entries_.contains({name, any_digest});
}

void Published::add(const Entries& entries) {
  entries_.insert(entries.begin(), entries.end());
  std::string text = std::string(record_header) + '\0';
  for (const auto& [name, digest] : entries_)
    text += digest + ' ' + name.string() + '\0';
  write_file(folder_ / record_name, text);
  out_.discard(folder_ / first_record_name);
}

void Published::keep_only(const Entries& entries) {
  entries_.clear();
  add(entries);
}

} // namespace pgo_build
