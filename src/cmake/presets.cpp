#include "pgo_build/cmake/presets.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/json.hpp"
#include "pgo_build/support/runner.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

bool has_preset_files(const fs::path& source) {
  return fs::exists(source / "CMakePresets.json") || fs::exists(source / "CMakeUserPresets.json");
}

/// A line of a value may end with a quote too, so the real end shows only by what follows it.
std::size_t end_of_value(std::string_view listing, std::size_t from) {
  for (std::size_t end = from; (end = listing.find("\"\n", end)) != std::string_view::npos; ++end) {
    const std::string_view rest = listing.substr(end + 2);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (trim(rest).empty() || trim(rest).starts_with("Preset ") || trim(rest).starts_with("-- ") ||
        (line.starts_with("  ") && contains(line, "=\"")))
      return end;
  }
  return std::string_view::npos;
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
    const std::size_t end = end_of_value(listing, equals + 2);
    if (equals == std::string_view::npos || end == std::string_view::npos)
      break;
    entries.emplace(listing.substr(2, equals - 2), listing.substr(equals + 2, end - equals - 2));
    listing.remove_prefix(end + 2);
  }
  return entries;
}

/// The "binaryDir" that a preset has or inherits, as it is written; empty if there is none.
std::string binary_folder(const fs::path& source, const std::string& name) {
  std::map<std::string, Json> presets;
  Paths files{source / "CMakePresets.json", source / "CMakeUserPresets.json"};
  for (std::size_t i = 0; i < files.size(); ++i) { // CMake has refused any cycle.
    const Json file = fs::exists(files[i]) ? read_json(files[i]) : Json::object();
    for (const std::string& included : file.value("include", Strings()))
      files.push_back(files[i].parent_path() / included);
    for (const Json& preset : file.value("configurePresets", Json::array()))
      presets[preset.at("name")] = preset;
  }
  for (Strings waiting{name}; !waiting.empty();) {
    const Json preset = presets.contains(waiting.back()) ? presets[waiting.back()] : Json::object();
    waiting.pop_back();
    if (preset.contains("binaryDir"))
      return preset["binaryDir"];
    const Json parents = preset.value("inherits", Json::array());
    waiting.insert(waiting.end(), parents.rbegin(), parents.rend());
  }
  return "";
}

/// The stages have other folders and another generator than the preset.
CacheValues for_stages(CacheValues variables, const fs::path& source, const std::string& name) {
  std::erase_if(variables, [](const auto& variable) {
    return contains({"CMAKE_MAKE_PROGRAM", "CMAKE_CONFIGURATION_TYPES", "CMAKE_DEFAULT_BUILD_TYPE",
                     "CMAKE_DEFAULT_CONFIGS", "CMAKE_CROSS_CONFIGS"},
                    variable_name(variable.first));
  });
  for (auto& [key, value] : variables) {
    if (variable_name(key) != "CMAKE_TOOLCHAIN_FILE" || fs::path(value).is_absolute())
      continue;
    // CMake looks in the build folder first, which is where Conan puts the file.
    const std::string folder =
        replace_all(replace_all(binary_folder(source, name), "${sourceDir}", source.string()),
                    "${presetName}", name);
    if (const fs::path file = source / folder / value; fs::exists(file))
      value = file;
  }
  return variables;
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
  return {for_stages(preset_section(result.out, "Preset CMake variables:"), source, name),
          preset_section(result.out, "Preset environment variables:")};
}

} // namespace pgo_build
