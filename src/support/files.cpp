#include "pgo_build/support/files.hpp"

#include "pgo_build/support/error.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>

namespace pgo_build {
namespace {

/// A name beside `file` that no other thread or process is using.
fs::path unfinished_name(const fs::path& file) {
  return file.parent_path() / (".pgo-build-" + std::to_string(::gettid()) + ".tmp");
}

/// Lets `fill` create the contents under another name, then renames them to `file`.
void publish(const fs::path& file, const std::function<void(const fs::path&)>& fill) {
  require_replaceable(file);
  if (file.has_parent_path())
    fs::create_directories(file.parent_path());
  const fs::path unfinished = unfinished_name(file);
  std::error_code ignored;
  try {
    fill(unfinished);
    if (fs::is_directory(unfinished))
      exchange_folders(unfinished, file);
    else
      fs::rename(unfinished, file);
  } catch (...) {
    fs::remove_all(unfinished, ignored);
    throw;
  }
  fs::remove_all(unfinished, ignored);
}

} // namespace

bool is_unfinished_name(const fs::path& file) {
  return file.filename().string().starts_with(".pgo-build-") && file.extension() == ".tmp";
}

Descriptor::Descriptor(const fs::path& file, int flags)
    : number_(::open(file.c_str(), flags | O_CLOEXEC, 0666)) {
  if (number_ < 0)
    throw system_failure("cannot open " + file.string());
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0)
    ::close(number_);
}

void Descriptor::write(std::string_view bytes, const fs::path& name) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written >= 0)
      bytes.remove_prefix(static_cast<std::size_t>(written));
    else if (errno != EINTR)
      throw system_failure("cannot write " + name.string());
  }
}

void for_each_block(const fs::path& file, const ByteSink& sink) {
  const Descriptor input(file, O_RDONLY);
  std::array<char, 65536> block;
  while (const ssize_t size = ::read(input.get(), block.data(), block.size())) {
    if (size > 0)
      sink({block.data(), static_cast<std::size_t>(size)});
    else if (errno != EINTR)
      throw system_failure("cannot read " + file.string());
  }
}

std::string read_file(const fs::path& file) {
  std::string contents;
  std::error_code unknown;
  if (const std::uintmax_t size = fs::file_size(file, unknown); !unknown)
    contents.reserve(size);
  for_each_block(file, [&](std::string_view block) { contents += block; });
  return contents;
}

std::string read_head(const fs::path& file, std::size_t size) {
  std::string head(size, '\0');
  const ssize_t got = ::read(Descriptor(file, O_RDONLY).get(), head.data(), size);
  if (got < 0)
    throw system_failure("cannot read " + file.string());
  head.resize(static_cast<std::size_t>(got));
  return head;
}

void for_each_line(const fs::path& file, const LineSink& sink) {
  LineSplitter lines(sink);
  for_each_block(file, [&](std::string_view block) { lines.feed(block); });
  lines.finish();
}

void require_replaceable(const fs::path& file) {
  if (std::error_code absent; fs::is_other(file, absent))
    throw bad_input(file.string() + " is a device, a pipe or a socket, which must not be replaced",
                    "name a regular file");
}

void require_writable(const fs::path& file) {
  require_replaceable(file);
  fs::path folder = file.parent_path();
  for (std::error_code absent; !fs::exists(folder, absent) && folder.has_relative_path();)
    folder = folder.parent_path();
  // Only an attempt tells: root may write anywhere, but not on every file system.
  std::string probe = folder / ".pgo-build-XXXXXX";
  if (const Descriptor made(::mkstemp(probe.data())); made.get() < 0)
    throw bad_input("cannot write " + file.string(), "choose a folder that you can write to",
                    {system_failure(folder).what()});
  fs::remove(probe);
}

void write_file(const fs::path& file, std::string_view contents) {
  publish(file, [&](const fs::path& unfinished) {
    Descriptor(unfinished, O_WRONLY | O_CREAT | O_TRUNC).write(contents, file);
  });
}

void write_if_changed(const fs::path& file, std::string_view contents) {
  if (!fs::is_regular_file(file) || read_file(file) != contents)
    write_file(file, contents);
}

void touch(const fs::path& file) {
  if (::utimensat(AT_FDCWD, file.c_str(), nullptr, 0) != 0)
    throw system_failure("cannot set the date of " + file.string());
}

void write_link(const fs::path& link, const fs::path& target) {
  if (real_path(link) != real_path(target))
    publish(link, [&](const fs::path& unfinished) {
      fs::remove(unfinished);
      fs::create_symlink(target, unfinished);
    });
}

void publish_copy(const fs::path& from, const fs::path& to) {
  publish(to, [&](const fs::path& unfinished) {
    fs::remove_all(unfinished);
    fs::copy(fs::canonical(from), unfinished,
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  });
}

void withdraw_files(const fs::path& root, const Paths& names) {
  for (const fs::path& name : names) {
    fs::remove(root / name);
    if (name.has_parent_path() && fs::is_empty(root / name.parent_path()))
      fs::remove(root / name.parent_path());
  }
}

void exchange_folders(const fs::path& from, const fs::path& to) {
  if (!fs::exists(fs::symlink_status(to))) {
    fs::rename(from, to);
  } else if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) != 0) {
    // Network file systems cannot exchange. There, `to` is absent for an instant, but never
    // partial.
    const fs::path aside = from.string() + ".old";
    fs::remove_all(aside);
    fs::rename(to, aside);
    fs::rename(from, to);
    fs::rename(aside, from);
  }
}

void drop_cached_pages(const fs::path& file) {
  const Descriptor opened(file, O_RDONLY);
  ::fdatasync(opened.get()); // The kernel keeps pages that it has not written yet.
  ::posix_fadvise(opened.get(), 0, 0, POSIX_FADV_DONTNEED);
}

void link_tree(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path copy = to / entry.path().lexically_relative(from);
    if (entry.is_symlink())
      fs::copy_symlink(entry.path(), copy);
    else if (entry.is_directory())
      fs::create_directory(copy, entry.path());
    else
      fs::create_hard_link(entry.path(), copy);
  }
}

// A directory_iterator splits each entry's whole path into parts, which is slow in /usr/lib.
Strings names_in(const fs::path& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  Strings names;
  while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr)
    if (const std::string_view name = entry->d_name; name != "." && name != "..")
      names.emplace_back(name);
  std::ranges::sort(names);
  return names;
}

Paths files_under(const fs::path& root) {
  if (!fs::is_directory(root))
    return fs::exists(root) ? Paths{root} : Paths{};
  Paths files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root))
    if (entry.is_symlink() || !entry.is_directory())
      files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

bool is_mount_point(const fs::path& path) {
  struct statx status{};
  return ::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

bool is_plain_file(const fs::path& path) { return fs::is_regular_file(fs::symlink_status(path)); }

std::uint64_t count_size_once(const fs::path& file, std::set<fs::path>& counted) {
  return counted.insert(real_path(file)).second ? fs::file_size(file) : 0;
}

fs::path real_path(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  return real.has_filename() ? real : real.parent_path();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

TemporaryFolder::TemporaryFolder() {
  std::error_code unusable;
  std::string name = fs::temp_directory_path(unusable) / "pgo-build-XXXXXX";
  if (unusable || ::mkdtemp(name.data()) == nullptr)
    throw bad_input("cannot create a temporary folder",
                    "set TMPDIR to a folder that exists and that you can write to, or unset it",
                    {unusable ? unusable.message() : system_failure(name).what()});
  path_ = fs::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace pgo_build
