#include "pgo_build/build/configure_inputs.hpp"

#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/runner.hpp"

#include <algorithm>
#include <cctype>
#include <fnmatch.h>
#include <unistd.h>

namespace pgo_build {
namespace {

constexpr const char* source_subject = "the source folder";

/// What `git describe` and `git rev-parse` go by, apart from the files.
std::string git_state(const fs::path& source) {
  fs::path top = source;
  while (top.has_relative_path() && !fs::exists(top / ".git"))
    top = top.parent_path();
  if (!top.has_relative_path() || find_program("git").empty())
    return "";
  Hasher hasher;
  for (const Strings& args : {Strings{"git", "show-ref", "--head", "--tags"},
                              Strings{"git", "symbolic-ref", "-q", "HEAD"}})
    Runner().run({.args = args, .cwd = source},
                 {.on_stdout = [&](std::string_view bytes) { hasher.add(bytes); }});
  return hasher.digest();
}

std::string variables_starting_with(std::string_view start) {
  Strings settings;
  for (char* const* setting = environ; *setting != nullptr; ++setting)
    if (std::string_view(*setting).starts_with(start))
      settings.emplace_back(*setting);
  std::ranges::sort(settings);
  return hash_text(join(settings, "\n"));
}

/// Adds the paths below `folder` whose last part matches `name`.
void add_matches(const fs::path& folder, const std::string& name, int depth,
                 const FileHashes& hashes, Hasher& hasher) {
  for (const std::string& entry : names_in(folder)) {
    const fs::path path = folder / entry;
    if (entry == ".git" || hashes.is_ours(path))
      continue;
    if (::fnmatch(name.c_str(), entry.c_str(), 0) == 0)
      hasher.add_field("match", path.native());
    if (std::error_code absent; depth > 1 && fs::is_directory(fs::symlink_status(path, absent)))
      add_matches(path, name, depth - 1, hashes, hasher);
  }
}

std::string hash_matches(const fs::path& pattern, bool recursive, const FileHashes& hashes) {
  fs::path folder = pattern.parent_path();
  int depth = recursive ? 1000 : 1;
  for (; folder.native().find_first_of("*?[") != std::string::npos; ++depth)
    folder = folder.parent_path();
  Hasher hasher;
  add_matches(folder, pattern.filename(), depth, hashes, hasher);
  return hasher.digest();
}

std::string describe_observed(const std::string& kind, const std::string& subject) {
  if (kind == "variable")
    return "$" + subject;
  if (kind == "variables")
    return "an environment variable that starts with " + subject;
  return kind.starts_with("glob") ? "the list of files that match " + subject : subject;
}

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// The environment variables that a CMake file may read. Where it computes a name, that is any word
/// in capitals.
std::set<std::string> variables_read_by(std::string_view cmake_code, bool is_cmakes_own) {
  const bool computes_names = !is_cmakes_own && contains(cmake_code, "ENV{$");
  std::set<std::string> names;
  for (std::size_t start = 0, end = 0; start < cmake_code.size(); start = end + 1) {
    for (end = start; end < cmake_code.size() && is_name_letter(cmake_code[end]);)
      ++end;
    const std::string_view word = cmake_code.substr(start, end - start);
    const std::string_view before = cmake_code.substr(0, start);
    if (word.empty())
      continue;
    if (before.ends_with("ENV{") || before.ends_with("ENV ") || before.ends_with('$') ||
        (computes_names && word.size() > 1 &&
         std::ranges::none_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; })))
      names.emplace(word);
    if (before.ends_with("find_package(") || before.ends_with("find_dependency("))
      names.insert({std::string(word) + "_ROOT", std::string(word) + "_DIR"});
  }
  // These differ from one shell to the next, or pgo-build sets them.
  for (const char* name : {"PWD", "OLDPWD", "SHLVL", "_", "LANG", "LC_ALL", "MAKEFLAGS"})
    names.erase(name);
  return names;
}

} // namespace

ConfigureInputs::ConfigureInputs(Place place, FileHashes& hashes)
    : place_(std::move(place)), hashes_(hashes), began_(file_clock_now()),
      source_(hashes.sources().version(place_.source, place_.ignored)),
      git_(git_state(place_.source)), known_(load_observations(place_.store)) {}

std::string ConfigureInputs::look(const std::string& kind, const std::string& subject) const {
  std::error_code absent;
  if (kind == "source")
    return source_.id;
  if (kind == "git")
    return git_;
  if (kind == "compiler")
    return place_.setup.compile + place_.setup.link;
  if (kind == "variable") // Only a hash is stored: it may be a secret.
    return variables_starting_with(subject + "=");
  if (kind == "variables")
    return variables_starting_with(subject);
  if (kind == "exists")
    return fs::exists(subject, absent) ? "yes" : "no";
  if (kind.starts_with("glob"))
    return hash_matches(subject, kind == "glob_recurse", hashes_);
  return look_at_file(subject, hashes_);
}

std::string ConfigureInputs::find_change() const {
  if (!known_)
    return "it is not known what it read";
  std::string change;
  for (const auto& [kind, values] : *known_)
    for (const auto& [subject, value] : values)
      if (kind != "result" && (change.empty() || kind == "source") && look(kind, subject) != value)
        change = kind == "source" ? source_.change : describe_observed(kind, subject) + " changed";
  return change;
}

bool ConfigureInputs::was(const std::string& kind, const std::string& subject,
                          const std::string& value) const {
  return known_ && known_->contains(kind) && known_->at(kind).contains(subject) &&
         known_->at(kind).at(subject) == value;
}

bool ConfigureInputs::has_same_source() const { return was("source", source_subject, source_.id); }

bool ConfigureInputs::has_same_result(const std::string& result) const {
  return was("result", "", result);
}

Strings ConfigureInputs::trace_arguments(const fs::path& trace) {
  return {"--trace-expand", "--trace-format=json-v1", "--trace-redirect=" + trace.string()};
}

void ConfigureInputs::watch(const std::string& kind, const std::string& subject) {
  if (!now_[kind].contains(subject))
    now_[kind][subject] = look(kind, subject);
}

void ConfigureInputs::watch_path(const std::string& kind, const fs::path& path) {
  if (!path.is_absolute() || now_[kind].contains(path) || hashes_.is_ours(path.lexically_normal()))
    return;
  std::error_code no_path;
  const fs::path real = fs::weakly_canonical(path, no_path);
  const auto holds = [&](const fs::path& folder) { return is_within(real, folder); };
  if (no_path || std::ranges::any_of(Paths{place_.source, "/proc", "/sys"}, holds) ||
      (holds("/dev") && !holds("/dev/shm")))
    return;
  if (kind != "file" || changed_at(path) < began_)
    watch(kind, path);
  // A file that changes during two configures in a row is one that they write.
  else if (!known_ || !(*known_)[kind][path].starts_with(unsure_mark))
    now_[kind][path] = unsure_mark;
}

void ConfigureInputs::watch_traced(const std::string& command, const Strings& args,
                                   const fs::path& folder) {
  for (std::size_t i = 0; i < args.size(); ++i)
    for (const std::string& word : split(args[i], ';'))
      watch_argument(command, args, i, word.starts_with("../") ? folder / word : fs::path(word));
}

void ConfigureInputs::watch_argument(const std::string& command, const Strings& args, std::size_t i,
                                     const fs::path& path) {
  static const Strings reading{"READ", "STRINGS", "SIZE", "MD5", "COPY", "COPY_FILE", "INSTALL"};
  const std::string& first = args.front();
  if (command == "if" || command == "elseif") {
    if (i > 0 && (args[i - 1] == "EXISTS" || args[i - 1] == "IS_DIRECTORY"))
      watch_path("exists", path);
  } else if (command.starts_with("find_") || command == "aux_source_directory") {
    for (const char* pattern : {"*", "include/*", "lib/*"})
      watch_path("glob", path / pattern);
  } else if (command == "file" && first.starts_with("GLOB")) {
    if (i > 1 && args[i - 1] != "RELATIVE")
      watch_path(to_lower(first), path);
  } else if (command != "file" || contains(reading, first) || first.starts_with("SHA")) {
    watch_path("file", path);
  }
}

/// A package that is installed there, or removed, changes what find_package finds.
void ConfigureInputs::watch_search_folders(const fs::path& tree) {
  Paths folders = CodeModel::compiler_folders(tree);
  Strings prefixes = split(cached_value(tree, "CMAKE_PREFIX_PATH"), ';');
  append(prefixes, split(environment("CMAKE_PREFIX_PATH"), ':'));
  append(prefixes, {"/usr/local"});
  for (const fs::path prefix : prefixes)
    folders.insert(folders.end(), {prefix / "include", prefix / "lib", prefix / "share"});
  for (const fs::path& folder : folders)
    for (const char* pattern : {"*", "cmake/*", "pkgconfig/*"})
      watch_path("glob", folder / pattern);
  for (const fs::path folder : split(environment("PKG_CONFIG_PATH"), ':')) {
    watch_path("glob", folder / "*.pc");
    for (const std::string& name : names_in(folder))
      if (name.ends_with(".pc"))
        watch_path("file", folder / name);
  }
}

void ConfigureInputs::record(const fs::path& tree, const fs::path& trace,
                             const std::string& result) {
  watch("source", source_subject);
  watch("git", "the git revision, branch or tags");
  watch("compiler", "the compiler's environment or configuration");
  watch("variable", "PATH");
  for (const char* start : {"CMAKE_", "PKG_CONFIG"})
    watch("variables", start);
  const fs::path modules = cached_value(tree, "CMAKE_ROOT");
  for (const fs::path& file : CodeModel::configure_inputs(tree)) {
    watch_path("file", file);
    if ((file.extension() == ".cmake" || file.extension() == ".txt" || file.extension() == ".in") &&
        fs::is_regular_file(file))
      for (const std::string& name : variables_read_by(read_file(file), is_within(file, modules)))
        watch("variable", name);
  }
  watch_search_folders(tree);
  if (fs::exists(trace)) {
    static const Strings commands{"file",
                                  "if",
                                  "elseif",
                                  "include",
                                  "execute_process",
                                  "try_compile",
                                  "try_run",
                                  "aux_source_directory"};
    for_each_line(trace, [&](std::string_view line) {
      // Few lines matter, and parsing them all would take longer than the configure.
      constexpr std::string_view key = R"(],"cmd":")";
      const std::size_t at = line.rfind(key);
      if (at == std::string::npos || !contains(line.substr(0, at), "/"))
        return;
      const std::string_view rest = line.substr(at + key.size());
      const std::string command = to_lower(rest.substr(0, rest.find('"')));
      if (!contains(commands, command) && !command.starts_with("find_"))
        return;
      if (const Json call = Json::parse(line, nullptr, false); call.is_object())
        watch_traced(command, call.at("args"), fs::path(call.value("file", "")).parent_path());
    });
  }
  now_["result"][""] = result;
  save_observations(place_.store, now_);
}

} // namespace pgo_build
