#include "pgo_build/engine/watched_files.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/hash.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// The first line of a file whose other lines are `body`.
std::string observations_header(std::string_view body) {
  return "pgo-build observations 1 " + hash_text(body);
}

} // namespace

// Not JSON, which cannot hold a path that is not UTF-8. A line is "KIND\tVALUE\tSUBJECT".
std::optional<Observations> load_observations(const fs::path& file) {
  if (!fs::is_regular_file(file))
    return std::nullopt;
  const std::string text = read_file(file);
  const std::size_t header_size = text.find('\n');
  const std::string_view body = std::string_view(text).substr(header_size + 1);
  if (text.substr(0, header_size) != observations_header(body))
    return std::nullopt;
  Observations observations;
  for (const std::string& line : split(body, '\n')) {
    const std::size_t value = line.find('\t') + 1;
    const std::size_t subject = line.find('\t', value) + 1;
    observations[line.substr(0, value - 1)][line.substr(subject)] =
        line.substr(value, subject - value - 1);
  }
  return observations;
}

void save_observations(const fs::path& file, const Observations& observations) {
  std::string body;
  for (const auto& [kind, values] : observations)
    for (const auto& [subject, value] : values)
      if (!contains(subject, "\n"))
        body += fmt::format("{}\t{}\t{}\n", kind, value, subject);
  write_if_changed(file, observations_header(body) + "\n" + body);
}

std::string look_at_file(const fs::path& file, FileHashes& hashes) {
  std::error_code absent;
  const fs::file_status status = fs::status(file, absent);
  if (!fs::is_regular_file(status))
    return FileHashes::missing;
  try {
    const bool runs = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    return hashes.of(file) + (runs ? "x" : "");
  } catch (const Error&) {
    return "unreadable";
  }
}

void watch_file(const WatchedFile& file, const Seen& before, Seen& now, FileHashes& hashes) {
  const std::string contents = look_at_file(file.path, hashes);
  const std::string former = before.contains(file.path) ? before.at(file.path) : "";
  if (!file.changed_during_step || former == unsure_mark + contents)
    now[file.path] = contents;
  else if (file.is_surely_read || !former.starts_with(unsure_mark))
    now[file.path] = unsure_mark + contents;
}

} // namespace pgo_build
