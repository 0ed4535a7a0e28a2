#include "pgo_build/ship/archive.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/interrupt.hpp"

#include <algorithm>
#include <archive.h>
#include <archive_entry.h>
#include <array>
#include <memory>
#include <sha2.h>

namespace pgo_build {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

Error archive_failure(const std::string& cause) {
  return failure(cause, "check the free disk space and the folder's permissions");
}

void check_status(const Archive& handle, std::int64_t status) {
  if (status >= ARCHIVE_OK)
    return;
  const char* cause = archive_error_string(handle.get());
  throw archive_failure(std::string("the archive failed: ") + (cause != nullptr ? cause : ""));
}

int compression_of(const fs::path& file) {
  const std::string name = file.filename();
  if (name.ends_with(".tar.gz"))
    return ARCHIVE_FILTER_GZIP;
  if (name.ends_with(".tar.xz"))
    return ARCHIVE_FILTER_XZ;
  if (name.ends_with(".tar.zst"))
    return ARCHIVE_FILTER_ZSTD;
  throw bad_input("--package cannot write " + name, "end its name in .tar.zst, .tar.xz or .tar.gz");
}

Paths archive_entries(const fs::path& root) {
  Paths entries = files_under(root);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root))
    if (!entry.is_symlink() && entry.is_directory() && fs::is_empty(entry))
      entries.push_back(entry);
  std::ranges::sort(entries);
  return entries;
}

void add_contents(const Archive& writer, const fs::path& file) {
  for_each_block(file, [&](std::string_view bytes) {
    throw_if_interrupted();
    check_status(writer, archive_write_data(writer.get(), bytes.data(), bytes.size()));
  });
}

void add_entry(const Archive& writer, const fs::path& file, const fs::path& name,
               std::int64_t time) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  const fs::file_status status = fs::symlink_status(file);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mtime(entry.get(), time, 0);
  archive_entry_set_size(entry.get(), 0);
  if (fs::is_symlink(status)) {
    archive_entry_set_mode(entry.get(), AE_IFLNK | 0777);
    archive_entry_set_symlink(entry.get(), fs::read_symlink(file).c_str());
  } else if (fs::is_directory(status)) {
    archive_entry_set_mode(entry.get(), AE_IFDIR | 0755); // Whatever the umask was.
  } else {
    archive_entry_set_mode(entry.get(), AE_IFREG | static_cast<mode_t>(status.permissions()));
    archive_entry_set_size(entry.get(), static_cast<std::int64_t>(fs::file_size(file)));
  }
  check_status(writer, archive_write_header(writer.get(), entry.get()));
  if (fs::is_regular_file(status))
    add_contents(writer, file);
}

} // namespace

void check_archive_name(const fs::path& file) { compression_of(file); }

void write_archive(const fs::path& file, const fs::path& root, std::int64_t time) {
  const Archive writer(archive_write_new(), archive_write_free);
  const int compression = compression_of(file);
  check_status(writer, archive_write_set_format_gnutar(writer.get()));
  check_status(writer, archive_write_add_filter(writer.get(), compression));
  if (compression == ARCHIVE_FILTER_GZIP) // Its header would hold the present time.
    check_status(writer, archive_write_set_options(writer.get(), "gzip:!timestamp"));
  check_status(writer, archive_write_open_filename(writer.get(), file.c_str()));
  for (const fs::path& entry : archive_entries(root))
    add_entry(writer, entry, entry.lexically_relative(root), time);
  check_status(writer, archive_write_close(writer.get()));
}

void unpack_archive(const fs::path& file, const fs::path& folder) {
  constexpr std::size_t block_bytes = std::size_t{1} << 20U;
  const Archive reader(archive_read_new(), archive_read_free);
  check_status(reader, archive_read_support_format_gnutar(reader.get()));
  check_status(reader, archive_read_support_filter_all(reader.get()));
  check_status(reader, archive_read_open_filename(reader.get(), file.c_str(), block_bytes));
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    check_status(reader, status);
    throw_if_interrupted();
    archive_entry_set_pathname(entry, (folder / archive_entry_pathname(entry)).c_str());
    check_status(reader, archive_read_extract(reader.get(), entry, ARCHIVE_EXTRACT_PERM));
  }
}

std::string checksum_line(const fs::path& file) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  if (SHA256File(file.c_str(), digest.data()) == nullptr)
    throw archive_failure("cannot read " + file.string());
  return std::string(digest.data()) + "  " + file.filename().string() + "\n";
}

} // namespace pgo_build
