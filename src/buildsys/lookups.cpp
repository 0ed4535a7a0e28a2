#include "pgo_build/buildsys/lookups.hpp"

#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/command.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/include_scan.hpp"

#include <unistd.h>
#include <unordered_map>
#include <unordered_set>

namespace pgo_build {
namespace {

constexpr const char* date_variable = "SOURCE_DATE_EPOCH";

/// Finds names such as "sys/types.h" in folders, and enters only the folders that lead to one.
class NameFinder {
public:
  void want(const std::string& name) {
    found[name];
    for (std::size_t slash = name.find('/'); slash != std::string::npos;
         slash = name.find('/', slash + 1))
      leading_.insert(name.substr(0, slash));
  }

  void search(const std::string& folder, const std::string& start = "") {
    for (const std::string& entry : names_in(folder)) {
      const std::string name = start + entry;
      if (const auto wanted = found.find(name); wanted != found.end())
        wanted->second.push_back(fs::path(folder) / entry);
      if (leading_.contains(name))
        search(fs::path(folder) / entry, name + "/");
    }
  }

  std::unordered_map<std::string, Strings> found;

private:
  std::unordered_set<std::string> leading_;
};

/// No depfile says by which name a file was asked for, so these are all that it could have been.
Strings possible_names(const std::string& path, Observations& known) {
  Strings names = known["tests"].contains(path) ? split(known["tests"][path], ' ') : Strings();
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos;
       slash = path.find('/', slash + 1))
    if (known["folder"].contains(path.substr(0, slash)))
      names.push_back(path.substr(slash + 1));
  if (path.ends_with(".a") || path.ends_with(".so"))
    names.push_back(fs::path(path).filename().replace_extension(path.back() == 'a' ? "so" : "a"));
  return names;
}

} // namespace

std::string tested_names(const fs::path& source) {
  // Libraries and programs are inputs too.
  if (is_archive(source) || !fs::is_regular_file(source) || ::access(source.c_str(), R_OK) != 0 ||
      contains(read_head(source, 4096), {"\0", 1}))
    return "";
  const std::string text = read_file(source);
  const IncludeScan scan = scan_includes(text);
  Strings names;
  append_new(names, scan.tested);
  if (scan.opaque)
    append_new(names, scan.quoted);
  if (contains(text, "__DATE__") || contains(text, "__TIME__") || contains(text, "__TIMESTAMP__"))
    names.emplace_back(date_variable);
  return join(names, " ");
}

ShadowingFiles find_shadowing_files(Observations& known, const FileHashes& hashes,
                                    std::int64_t since) {
  NameFinder finder;
  for (const auto& [path, value] : known["file"])
    for (const std::string& name : possible_names(path, known))
      finder.want(name);
  for (const auto& [folder, value] : known["folder"])
    if (!hashes.is_ours(folder))
      finder.search(folder);
  if (const std::string date = environment(date_variable); !date.empty())
    finder.found[date_variable] = {date};

  ShadowingFiles shadowing;
  for (const auto& [path, value] : known["file"]) {
    std::set<std::string> others;
    for (const std::string& name : possible_names(path, known))
      for (const std::string& other : finder.found[name])
        if (other != path &&
            (since == INT64_MAX || known["file"].contains(other) || changed_at(other) < since))
          others.insert(other);
    if (!others.empty())
      shadowing[path] = hash_text(join({others.begin(), others.end()}, "\n"));
  }
  return shadowing;
}

} // namespace pgo_build
