#include "pgo_build/build/observations.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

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

bool is_incidental_variable(std::string_view name) {
  static const Strings names{"_",         "COLUMNS", "DISPLAY", "LANG",  "LC_ALL", "LINES",
                             "MAKEFLAGS", "OLDPWD",  "PWD",     "SHLVL", "STY",    "WINDOWID"};
  static const Strings starts{"SSH_", "TERM", "TMUX", "XDG_SESSION_"};
  return contains(names, name) ||
         std::ranges::any_of(starts, [&](const auto& start) { return name.starts_with(start); });
}

std::string hash_environment(std::string_view start) {
  Strings settings;
  for (char* const* entry = environ; *entry != nullptr; ++entry)
    if (const std::string_view setting = *entry;
        setting.starts_with(start) && !is_incidental_variable(setting.substr(0, setting.find('='))))
      settings.emplace_back(setting);
  std::ranges::sort(settings);
  return hash_text(join(settings, "\n"));
}

Strings names_in(const fs::path& folder) {
  Strings names;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

} // namespace pgo_build
