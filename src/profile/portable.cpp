#include "pgo_build/profile/portable.hpp"

namespace pgo_build {
namespace {

/// Stands for the checkout's path in the name of a .gcda file.
constexpr const char* checkout_mark = "#@checkout#";

/// As CMake spells a folder in an object's name, and GCC that name in a profile's.
std::string in_gcda_name(const fs::path& folder) {
  const std::string in_object = replace_all(replace_all(folder.string(), " ", "_"), ":", "_");
  return replace_all(in_object, "/", "#") + "#";
}

void copy_gcda_files(const fs::path& input, const fs::path& output, const std::string& from,
                     const std::string& to) {
  constexpr std::size_t stamp_at = 8; // The time of the compile, which -fprofile-use ignores.
  fs::create_directories(output);
  for (const fs::path& file : files_under(input))
    write_file(output / replace_all(file.lexically_relative(input).string(), from, to),
               read_file(file).replace(stamp_at, 4, 4, '\0'));
}

/// Empty for a file that is neither in a build folder nor in the checkout.
std::string place_of(const fs::path& file, const ProfilePlaces& places) {
  if (file.is_relative())
    return "given/" + file.string();
  if (is_within(file, places.out) && !is_within(places.source, places.out)) {
    const std::string below = file.lexically_relative(places.out);
    return "build/" + below.substr(below.find('/') + 1);
  }
  if (is_within(file, places.checkout))
    return "source/" + file.lexically_relative(places.source).string();
  return "";
}

} // namespace

PortableFiles write_portable_profile(const fs::path& input, const fs::path& output,
                                     const ProfilePlaces& places, const ProfileTools& tools) {
  const std::string kind = profile_kind(input);
  if (kind == "gcc") {
    copy_gcda_files(input, output, in_gcda_name(places.checkout), checkout_mark);
    return {};
  }
  if (kind != "instrumentation") {
    publish_copy(input, output);
    return {};
  }
  std::map<std::string, std::string> place_by_path;
  std::map<fs::path, std::set<std::string>> places_by_base_name;
  for (const std::string& path : profiled_source_files(input, tools)) {
    place_by_path[path] = place_of(
        path.starts_with('/') ? fs::path(path).lexically_normal() : fs::path(path), places);
    places_by_base_name[fs::path(path).filename()].insert(place_by_path[path]);
  }
  PortableFiles files;
  std::map<std::string, std::string> new_paths;
  for (const auto& [path, place] : place_by_path) {
    std::string name = fs::path(path).filename();
    if (!place.empty() && places_by_base_name[name].size() > 1)
      name = place.starts_with("given/")
                 ? path
                 : replace_all(place.substr(place.find('/') + 1), "../", "");
    if (!place.empty())
      files[name] = place;
    new_paths[path] = name;
  }
  rename_source_files(input, output, new_paths, tools);
  merge_profiles({{1, output}}, output, tools); // The old names set the order of the records.
  return files;
}

void write_local_profile(const fs::path& input, const fs::path& output, const PortableFiles& files,
                         const ProfilePlaces& places, const fs::path& build,
                         const ProfileTools& tools) {
  if (profile_kind(input) == "gcc") {
    const TemporaryFolder renamed;
    copy_gcda_files(input, renamed.path(), checkout_mark, in_gcda_name(places.checkout));
    publish_copy(renamed.path(), output);
    return;
  }
  std::map<std::string, std::string> new_paths;
  for (const auto& [name, place] : files) {
    const fs::path path = place.substr(place.find('/') + 1);
    const fs::path& root = place.starts_with("build/") ? build : places.source;
    new_paths[name] = place.starts_with("given/") ? path : (root / path).lexically_normal();
  }
  if (new_paths.empty())
    publish_copy(input, output);
  else
    rename_source_files(input, output, new_paths, tools);
}

} // namespace pgo_build
