#include "pgo_build/parse_cache/store.hpp"

#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tuple>

namespace pgo_build {

ParseStore::ParseStore(const fs::path& folder, std::uint64_t limit_bytes)
    : entries_(folder / "entries-1"), size_file_(folder / "size-1"), lock_file_(folder / "locks-1"),
      limit_bytes_(limit_bytes) {}

std::optional<InheritedFile> ParseStore::open(const std::string& key) const {
  Descriptor file(::open((entries_ / key).c_str(), O_RDONLY));
  if (file.get() < 0)
    return std::nullopt;
  ::futimens(file.get(), nullptr); // Eviction goes by this time.
  return InheritedFile(std::move(file));
}

std::string ParseStore::load(const std::string& key) const {
  try {
    const std::optional<InheritedFile> file = open(key);
    return file ? file->contents() : "";
  } catch (const std::exception&) {
    return "";
  }
}

void ParseStore::save(const std::string& key, std::string_view bytes) const {
  if (bytes.size() > limit_bytes_)
    return;
  try {
    write_file(entries_ / key, bytes);
    account_for(bytes.size());
  } catch (const std::exception&) {
    return; // The compile has its bitcode in memory, so only a later one pays.
  }
}

/// Each key has one byte of a file that stays empty, so that locks leave nothing to clean up.
Descriptor ParseStore::lock(const std::string& key) const {
  std::error_code ignored;
  fs::create_directories(entries_, ignored);
  Descriptor file(::open(lock_file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(hash_number(key) >> 34);
  range.l_len = 1;
  ::fcntl(file.get(), F_OFD_SETLKW, &range); // If this fails, work is done twice at worst.
  return file;
}

/// A running total spares each compile a walk of the folder. A replaced entry is counted twice,
/// which only brings the next walk forward.
void ParseStore::account_for(std::uint64_t added_bytes) const {
  constexpr std::size_t width = 20;
  const Descriptor file(size_file_, O_WRONLY | O_CREAT);
  ::flock(file.get(), LOCK_EX);
  const std::string stored = read_head(size_file_, width);
  const auto before = stored.size() == width ? parse_unsigned(stored) : std::nullopt;
  const bool fits = before && *before <= limit_bytes_ - added_bytes;
  const std::string total = std::to_string(fits ? *before + added_bytes : evict());
  file.write(std::string(width - total.size(), '0') + total, size_file_);
}

/// Leaves a fifth of the limit free, so that walks are rare. Returns the bytes that remain.
std::uint64_t ParseStore::evict() const {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::uint64_t, fs::path>> oldest_first;
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(entries_)) {
    struct stat status{};
    if (::lstat(entry.path().c_str(), &status) != 0)
      continue;
    const auto size = static_cast<std::uint64_t>(status.st_size);
    oldest_first.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, size, entry.path());
    total += size;
  }
  std::ranges::sort(oldest_first);
  std::error_code ignored;
  for (const auto& [seconds, nanoseconds, size, file] : oldest_first)
    if (total > limit_bytes_ - (limit_bytes_ / 5) && fs::remove(file, ignored))
      total -= size;
  return total;
}

} // namespace pgo_build
