#include "pgo_build/engine/file_hashes.hpp"

#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <ctime>
#include <fmt/format.h>
#include <sys/stat.h>

namespace pgo_build {
namespace {

constexpr std::string_view hashes_header = "pgo-build file hashes 1";

} // namespace

// Each line is "PATH-HASH STAMP-HASH CONTENT-HASH". A damaged one matches no file, and is ignored.
FileHashes::FileHashes(fs::path store, PathTest is_ours)
    : store_(std::move(store)), is_ours_(std::move(is_ours)),
      sources_(store_.parent_path() / "source-index", is_ours_) {
  if (!fs::is_regular_file(store_) || read_head(store_, hashes_header.size()) != hashes_header)
    return;
  for_each_line(store_, [&](std::string_view line) {
    if (const Strings fields = split(line, ' '); fields.size() == 3 && fields[2].size() == 32)
      entries_[fields[0]] = {fields[1], fields[2]};
  });
}

FileHashes::FileHashes(const OutFolder& out)
    : FileHashes(out.private_folder() / "file-hashes",
                 [&out](const fs::path& path) { return out.is_ours(path); }) {}

std::string FileHashes::of_file(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0)
    return missing;
  if (!S_ISREG(status.st_mode))
    return "special";
  const std::string stamp = std::to_string(stamp_of(status));
  const std::string key = hash_text(file.string());
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = entries_.find(key);
        known != entries_.end() && known->second.stamp == stamp) {
      known->second.used = true;
      return known->second.hash;
    }
  }
  // A file changed in the last tick of the clock could change again without a new stamp.
  const bool settled = std::time(nullptr) - status.st_ctim.tv_sec >= 2;
  std::string hash = hash_file(file);
  const std::scoped_lock lock(mutex_);
  if (settled)
    entries_[key] = {stamp, hash, true};
  return hash;
}

std::string FileHashes::of(const fs::path& path, const PathTest& skip) {
  if (!fs::is_directory(path))
    return of_file(path);
  Paths entries{fs::directory_iterator(path), {}};
  std::ranges::sort(entries);
  Hasher hasher;
  for (const fs::path& entry : entries) {
    if (skip && skip(entry))
      continue;
    // Following a link that leads up the tree would never end.
    const bool leads_up = fs::is_symlink(entry) &&
                          (!fs::exists(entry) || is_within(real_path(path), real_path(entry)));
    hasher.add_field(entry.filename().string(),
                     leads_up ? fs::read_symlink(entry).string() : of(entry, skip));
  }
  return hasher.digest();
}

std::string FileHashes::of_all(const Paths& paths) {
  Hasher hasher;
  for (const fs::path& path : paths)
    hasher.add_field(path.filename().string(), of(path));
  return hasher.digest();
}

std::string FileHashes::of_tree(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  if (fs::is_symlink(status))
    return hash_text("link " + fs::read_symlink(path).string());
  Hasher hasher;
  hasher.add_field("mode", std::to_string(static_cast<unsigned>(status.permissions())));
  if (fs::is_directory(status)) {
    for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path), {}))
      hasher.add_field(entry.filename().string(), of_tree(entry));
  } else {
    hasher.add_field("contents", of_file(path));
  }
  return hasher.digest();
}

void FileHashes::save() const {
  sources_.end_run();
  const std::scoped_lock lock(mutex_);
  std::string text = std::string(hashes_header) + "\n";
  for (const auto& [key, entry] : entries_)
    if (entry.used)
      text += fmt::format("{} {} {}\n", key, entry.stamp, entry.hash);
  write_if_changed(store_, text);
}

} // namespace pgo_build
