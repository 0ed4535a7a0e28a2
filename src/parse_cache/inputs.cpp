#include "pgo_build/parse_cache/inputs.hpp"

#include "pgo_build/parse_cache/config_files.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/include_scan.hpp"

#include <algorithm>
#include <set>
#include <sys/stat.h>
#include <unordered_map>

namespace pgo_build {
namespace {

/// Collects the paths that are files. One missing folder answers for everything below it.
class FileFinder {
public:
  void try_path(const std::string& path) {
    struct stat status{};
    if (parent_exists(path) && ::stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode))
      found.insert(path);
  }

  std::set<std::string> found;

private:
  bool parent_exists(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    if (slash == 0 || slash == std::string::npos)
      return true;
    const std::string parent = path.substr(0, slash);
    if (const auto known = folders_.find(parent); known != folders_.end())
      return known->second;
    struct stat status{};
    const bool exists = parent_exists(parent) && ::stat(parent.c_str(), &status) == 0;
    return folders_[parent] = exists;
  }

  std::unordered_map<std::string, bool> folders_;
};

/// A folder as the start of a path in a depfile, where clang drops a leading "./".
std::string as_path_prefix(std::string folder) {
  if (!folder.empty() && !folder.ends_with('/'))
    folder += '/';
  while (folder.starts_with("./"))
    folder.erase(0, folder.find_first_not_of('/', 1));
  return folder;
}

/// The depfile does not say by which name a file was included, so every possible name is tried in
/// the folders that are searched earlier.
void try_shadows(const std::string& file, const Strings& folders, FileFinder& finder) {
  for (auto home = folders.begin(); home != folders.end(); ++home) {
    if (home->empty() ? file.starts_with('/') : !file.starts_with(*home))
      continue;
    const std::string name = file.substr(home->size());
    for (auto earlier = folders.begin(); earlier != home; ++earlier)
      if (*earlier != *home)
        finder.try_path(*earlier + name);
  }
}

/// The files that the lookups can find now.
std::set<std::string> find_shadowing_headers(const ParseInputs& inputs) {
  FileFinder finder;
  for (const std::string& file : inputs.files)
    try_shadows(file, inputs.search_folders, finder);
  for (const std::string& name : inputs.tested_names)
    for (const std::string& folder : inputs.search_folders)
      finder.try_path(name.starts_with('/') ? name : folder + name);
  for (const std::string& path : inputs.tested_paths)
    finder.try_path(path);
  return std::move(finder.found);
}

void record_file(const std::string& file, ParseInputs& inputs) {
  const std::string text = read_file(file);
  inputs.hashes.push_back(hash_text(text));
  const IncludeScan scan = scan_includes(text);
  const std::string folder = file.substr(0, file.rfind('/') + 1);
  for (const std::string& name : scan.quoted)
    inputs.tested_paths.push_back(name.starts_with('/') ? name : folder + name);
  append_new(inputs.tested_names, scan.tested);
  if (scan.computed_include)
    append_new(inputs.search_folders, {folder});
  inputs.opaque = inputs.opaque || scan.opaque;
}

} // namespace

bool unchanged_since(const std::string& file, std::chrono::system_clock::time_point moment) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::chrono::seconds(status.st_ctim.tv_sec) +
                 std::chrono::nanoseconds(status.st_ctim.tv_nsec) <
             moment.time_since_epoch();
}

std::optional<ParseInputs> record_inputs(Strings files, const Strings& forced_includes,
                                         const VerboseOutput& verbose,
                                         std::chrono::system_clock::time_point started) {
  if (files.empty()) // After a fatal error, clang writes no depfile.
    return std::nullopt;
  ParseInputs inputs{.files = std::move(files), .tested_paths = forced_includes};
  try {
    for (const std::string& file : inputs.files)
      record_file(file, inputs);
    inputs.config_files = read_configuration(verbose.config_files).files;
    inputs.config_folders = verbose.config_folders;
    inputs.config_state = configuration_state(inputs.config_files, inputs.config_folders);
  } catch (const Error&) {
    return std::nullopt;
  }
  const std::set<std::string> tested(inputs.tested_paths.begin(), inputs.tested_paths.end());
  inputs.tested_paths.assign(tested.begin(), tested.end());
  for (const std::string& folder : verbose.search_folders)
    inputs.search_folders.push_back(as_path_prefix(folder));
  const std::set<std::string> shadowing_headers = find_shadowing_headers(inputs);
  inputs.shadowing_headers.assign(shadowing_headers.begin(), shadowing_headers.end());
  inputs.gcc_folder = fs::path(verbose.gcc_installation).parent_path();
  inputs.gcc_versions = join(names_in(inputs.gcc_folder), "/");

  const auto settled = [&](const std::string& file) { return unchanged_since(file, started); };
  if (!std::ranges::all_of(inputs.files, settled) ||
      !std::ranges::all_of(shadowing_headers, settled) ||
      !std::ranges::all_of(inputs.config_files, settled))
    return std::nullopt;
  return inputs;
}

bool inputs_unchanged(const ParseInputs& inputs) {
  try {
    if (!std::ranges::equal(inputs.files, inputs.hashes, {},
                            [](const std::string& file) { return hash_file(file); }) ||
        configuration_state(inputs.config_files, inputs.config_folders) != inputs.config_state)
      return false;
  } catch (const Error&) {
    return false;
  }
  const std::set<std::string> known(inputs.shadowing_headers.begin(),
                                    inputs.shadowing_headers.end());
  return std::ranges::includes(known, find_shadowing_headers(inputs)) &&
         join(names_in(inputs.gcc_folder), "/") == inputs.gcc_versions;
}

} // namespace pgo_build
