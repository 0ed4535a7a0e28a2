#include "pgo_build/cmake/presets.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/runner.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

bool has_preset_files(const fs::path& source) {
  return fs::exists(source / "CMakePresets.json") || fs::exists(source / "CMakeUserPresets.json");
}

/// The entries below a heading of CMake's listing. Each is `  KEY="VALUE"`, with nothing escaped.
std::map<std::string, std::string> preset_section(std::string_view listing,
                                                  std::string_view heading) {
  std::map<std::string, std::string> entries;
  const std::size_t start = listing.find(heading);
  if (start == std::string_view::npos)
    return entries;
  listing.remove_prefix(start + heading.size());
  for (listing.remove_prefix(listing.find_first_not_of('\n')); listing.starts_with("  ");) {
    const std::size_t equals = listing.find("=\"");
    const std::size_t end = listing.find("\"\n", equals + 2);
    if (equals == std::string_view::npos || end == std::string_view::npos)
      break;
    entries.emplace(listing.substr(2, equals - 2), listing.substr(equals + 2, end - equals - 2));
    listing.remove_prefix(end + 2);
  }
  return entries;
}

} // namespace

Strings preset_names(const fs::path& source) {
  Strings names;
  if (!has_preset_files(source))
    return names;
  for (const std::string& line :
       split(capture({.args = {"cmake", "--list-presets"}, .cwd = source}).out, '\n'))
    if (line.starts_with("  \""))
      names.push_back(line.substr(3, line.find('"', 3) - 3));
  return names;
}

Preset read_preset(const fs::path& source, const std::string& name) {
  if (!has_preset_files(source))
    throw bad_input(fmt::format("there is no preset \"{}\", since {} has no CMakePresets.json",
                                name, source.string()),
                    "leave the preset out");
  // The generator and the folder are given so that the preset's own do not matter.
  const TemporaryFolder unused;
  const Captured result = capture({.args = {"cmake", "--preset=" + name, "-N", "-GNinja", "-B",
                                            unused.path(), "--log-level=VERBOSE"},
                                   .cwd = source});
  if (!result.status.ok()) {
    const Strings names = preset_names(source);
    throw bad_input(fmt::format("CMake cannot use the preset \"{}\"", name),
                    names.empty() || contains(names, name)
                        ? "correct the presets, or use a CMake that is new enough for them"
                        : fmt::format("did you mean \"{}\"? There are: {}", nearest(name, names),
                                      join(names, ", ")),
                    split(result.err, '\n'));
  }
  return {preset_section(result.out, "Preset CMake variables:"),
          preset_section(result.out, "Preset environment variables:")};
}

} // namespace pgo_build
