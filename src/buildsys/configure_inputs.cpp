#include "pgo_build/buildsys/configure_inputs.hpp"

#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/git.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <cctype>
#include <fnmatch.h>

namespace pgo_build {
namespace {

constexpr const char* source_subject = "the source folder";

/// These kinds are notes for the next configure, and no inputs.
bool is_note(const std::string& kind) {
  return contains({"clock", "generated", "program", "result", "written", "written once"}, kind);
}

/// What `git describe` and `git rev-parse` go by, apart from the files.
std::string git_state(const fs::path& source) {
  fs::path top = source;
  while (top.has_relative_path() && !fs::exists(top / ".git"))
    top = top.parent_path();
  if (!top.has_relative_path())
    return "";
  return hash_text(ask_git(source, {"show-ref", "--head", "--tags"}) + "\n" +
                   ask_git(source, {"symbolic-ref", "-q", "HEAD"}));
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
  if (kind == "branches")
    return "a branch that FetchContent follows";
  if (kind == "variables")
    return "an environment variable" + (subject.empty() ? "" : " that starts with " + subject);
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
  std::erase_if(names, is_incidental_variable);
  return names;
}

} // namespace

ConfigureInputs::ConfigureInputs(Place place, FileHashes& hashes)
    : place_(std::move(place)), hashes_(hashes), began_(file_clock_now()),
      source_(place_.source.version(hashes)), git_(git_state(place_.source.root)),
      known_(load_observations(place_.store)) {}

std::string ConfigureInputs::look(const std::string& kind, const std::string& subject) const {
  std::error_code absent;
  if (kind == "source")
    return source_.id;
  if (kind == "git")
    return git_;
  if (kind == "compiler")
    return place_.setup.compile + place_.setup.link;
  if (kind == "variable") // Only a hash is stored: it may be a secret.
    return hash_environment(subject + "=");
  if (kind == "variables")
    return hash_environment(subject);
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
      if (!is_note(kind) && (change.empty() || kind == "source") && look(kind, subject) != value)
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

Strings ConfigureInputs::known_subjects(const std::string& kind) const {
  Strings subjects;
  if (known_ && known_->contains(kind))
    for (const auto& [subject, value] : known_->at(kind))
      subjects.push_back(subject);
  return subjects;
}

std::string ConfigureInputs::unlisted_program() const {
  return join(known_subjects("program"), "");
}

bool ConfigureInputs::has_other_environment() const {
  return !unlisted_program().empty() && !was("program", unlisted_program(), hash_environment());
}

Environment ConfigureInputs::keep_clock() {
  constexpr const char* variable = "SOURCE_DATE_EPOCH";
  const Strings times = known_subjects("clock");
  // A project that names the variable may do more for it than fix the time.
  if (times.empty() || !environment(variable).empty() ||
      contains(known_subjects("variable"), variable))
    return {};
  now_["clock"][times.front()];
  return {{variable, times.front()}};
}

Strings ConfigureInputs::no_longer_written(const ConfigureTrace& trace) const {
  Strings files = known_subjects("written");
  std::erase_if(files, [&](const std::string& file) {
    return trace.written.contains(file) || was("written once", file, "") || !fs::exists(file);
  });
  return files;
}

void ConfigureInputs::note_written_once(const Strings& files, const ConfigureTrace& trace) {
  for (const std::string& file : files)
    if (trace.written.contains(file))
      now_["written once"][file];
}

Strings ConfigureInputs::note_generated(const std::set<std::string>& files,
                                        const ConfigureTrace& trace) {
  for (const std::string& file : files)
    now_["generated"][file];
  Strings former = known_subjects("generated");
  std::erase_if(former, [&](const std::string& file) {
    return files.contains(file) || trace.written.contains(file);
  });
  return former;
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
  if (no_path || std::ranges::any_of(Paths{place_.source.root, "/proc", "/sys"}, holds) ||
      (holds("/dev") && !holds("/dev/shm")))
    return;
  if (kind != "file") {
    watch(kind, path);
    return;
  }
  const Seen nothing;
  watch_file(
      {.path = path, .changed_during_step = changed_at(path) >= began_, .is_surely_read = false},
      known_ ? (*known_)[kind] : nothing, now_[kind], hashes_);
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
void ConfigureInputs::watch_search_folders(Paths folders, Strings prefixes) {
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

void ConfigureInputs::watch_source_and_compiler() {
  watch("source", source_subject);
  watch("git", "the git revision, branch or tags");
  watch("compiler", "the compiler's environment or configuration");
}

void ConfigureInputs::record_without_trace(const Paths& named, const Paths& search_folders) {
  watch_source_and_compiler();
  watch("variables", "");
  for (const fs::path& file : named)
    watch_path("file", file);
  watch_search_folders(search_folders, {});
  save_observations(place_.store, now_);
}

void ConfigureInputs::record(const fs::path& tree, const ConfigureTrace& trace,
                             const std::string& result) {
  watch_source_and_compiler();
  watch("branches", place_.followed_branches);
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
  watch_search_folders(CodeModel::compiler_folders(tree),
                       split(cached_value(tree, "CMAKE_PREFIX_PATH"), ';'));
  for (const ConfigureTrace::Call& call : trace.reads)
    watch_traced(call.command, call.args, call.file.parent_path());
  if (!trace.program.empty())
    now_["program"][trace.program] = hash_environment();
  if (trace.clock && now_["clock"].empty())
    now_["clock"][std::to_string(*trace.clock)];
  for (const std::string& file : trace.written)
    now_["written"][file];
  for (const std::string& file : known_subjects("written once"))
    now_["written once"][file];
  now_["result"][""] = result;
  save_observations(place_.store, now_);
}

} // namespace pgo_build
