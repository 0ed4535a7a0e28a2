// Reading, publishing and walking files. Every failure throws.
#pragma once

#include "pgo_build/support/text.hpp"

#include <cstdint>
#include <filesystem>
#include <set>
#include <utility>

namespace pgo_build {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
using ByteSink = std::function<void(std::string_view bytes)>;

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  /// Opens with O_CLOEXEC added to `flags`.
  Descriptor(const fs::path& file, int flags);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  /// Writes all of `bytes`; `name` is for the error.
  void write(std::string_view bytes, const fs::path& name) const;

private:
  int number_ = -1;
};

std::string read_file(const fs::path& file);
/// At most the first `size` bytes.
std::string read_head(const fs::path& file, std::size_t size);
void for_each_block(const fs::path& file, const ByteSink& sink);
void for_each_line(const fs::path& file, const LineSink& sink);

/// Refuses a device, a pipe or a socket, as everything here that publishes by rename does.
void require_replaceable(const fs::path& file);
/// Refuses at once an absolute path that could not be published later.
void require_writable(const fs::path& file);

/// Publishes by rename, so that a reader sees the old contents or the new. Creates the folder.
void write_file(const fs::path& file, std::string_view contents);
/// Leaves the file and its timestamp alone if it already holds `contents`.
void write_if_changed(const fs::path& file, std::string_view contents);
/// Dates an existing file by the clock that writes go by.
void touch(const fs::path& file);
/// Makes `link` a symbolic link to `target`, unless it leads there already.
void write_link(const fs::path& link, const fs::path& target);
/// Copies a file or a folder over `to`, publishing by rename.
void publish_copy(const fs::path& from, const fs::path& to);
/// Moves the folder `from` to `to` in one step; whatever was at `to` ends up at `from`.
void exchange_folders(const fs::path& from, const fs::path& to);

/// Makes the next reader fetch the file from the disk, where the file system allows that.
void drop_cached_pages(const fs::path& file);

/// Fills `to` with hard links to the files of `from`: replace them, never write into them.
void link_tree(const fs::path& from, const fs::path& to);

/// The names in a folder, sorted; none if it cannot be read.
Strings names_in(const fs::path& folder);
/// The files and symbolic links at or below `root`, sorted. Empty if it does not exist.
Paths files_under(const fs::path& root);
/// True for a file that is not a symbolic link.
bool is_plain_file(const fs::path& path);
bool is_mount_point(const fs::path& path);
/// The size of `file`, which joins `counted`; 0 if it was there already, through any symbolic link.
std::uint64_t count_size_once(const fs::path& file, std::set<fs::path>& counted);

/// Absolute, with symbolic links resolved as far as the path exists, and no trailing slash.
fs::path real_path(const fs::path& path);
/// True if `path` is `folder` or lies below it, going by their text.
bool is_within(const fs::path& path, const fs::path& folder);

/// A new folder under the system's temporary one, removed with its contents.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

private:
  fs::path path_;
};

/// Deletes files that were published below `root`, and each folder that this leaves empty.
void withdraw_files(const fs::path& root, const Paths& names);

/// True for what a killed `write_file` or `publish_copy` leaves beside its file.
bool is_unfinished_name(const fs::path& file);

} // namespace pgo_build
