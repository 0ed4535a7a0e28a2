#include "pgo_build/workload/named_paths.hpp"

#include "pgo_build/buildsys/kinds.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

namespace pgo_build {
namespace {

/// These change by themselves, and /dev/stdout may even lead to this run's own log.
bool is_kernel_file(const fs::path& path) {
  return is_within(path, "/proc") || is_within(path, "/sys") ||
         (is_within(path, "/dev") && !is_within(path, "/dev/shm"));
}

class PathFinder {
public:
  PathFinder(const BoundWorkload& bound, const OutFolder& out)
      : bound_(bound), out_(out), folders_{bound.in_its_setting({}).cwd} {}

  void add_words(const Strings& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string next = i + 1 < words.size() ? words[i + 1] : "";
      if (words[i] == "cd" && !next.empty())
        folders_.push_back(folders_.back() / words[++i]); // Its files count only if they are named.
      else if (words[i] != "." || !is_file(folders_.back() / next)) // Not `. FILE` or `jq . FILE`.
        add_word(words[i]);
    }
  }

  void add_word(const std::string& word) {
    for (const fs::path& folder : folders_) {
      for (const std::string& part : possible_paths(word))
        add(folder / part);
      if (!contains(word, " "))
        continue;
      // The text for a second shell names files too, but its other words are likely prose.
      for (const std::string& part : split(word, ' '))
        if (is_file(folder / part))
          add(folder / part);
    }
  }

  void remove(const std::string& word) {
    for (const fs::path& folder : folders_)
      paths.erase((folder / word).lexically_normal());
  }

  std::set<fs::path> paths;

private:
  static bool is_file(const fs::path& path) {
    std::error_code not_a_path;
    return fs::is_regular_file(path, not_a_path);
  }

  /// A folder such as /, /tmp, $HOME or a build tree is a place, not the data of a workload.
  [[nodiscard]] bool is_only_a_place(const fs::path& folder) const {
    const bool above_source = folder != bound_.source && is_within(bound_.source, folder);
    return above_source ||
           (folder != bound_.source && std::distance(folder.begin(), folder.end()) <= 2 &&
            is_system_folder(folder)) ||
           folder == environment("HOME") ||
           (fs::status(folder).permissions() & fs::perms::sticky_bit) != fs::perms::none ||
           (out_.is_ours(folder) && (is_build_folder(folder) || holds_target(folder)));
  }

  static bool is_system_folder(const fs::path& folder) {
    return contains({"", "usr", "bin", "lib", "etc", "var", "home", "opt", "run"},
                    folder.filename().string());
  }

  [[nodiscard]] bool holds_target(const fs::path& path) const {
    return std::ranges::any_of(bound_.variant->files,
                               [&](const auto& target) { return is_within(target.second, path); });
  }

  void add(fs::path path) {
    path = path.lexically_normal();
    if (!path.has_filename())
      path = path.parent_path();
    std::error_code not_a_path;
    // A target counts through the step that made it.
    if (!is_kernel_file(path) && !is_within(path, out_.private_folder()) &&
        !(fs::is_directory(path, not_a_path) ? is_only_a_place(path) : holds_target(path)))
      paths.insert(std::move(path));
  }

  const BoundWorkload& bound_;
  const OutFolder& out_;
  Paths folders_; ///< Where a relative name may start.
};

} // namespace

Strings possible_paths(const std::string& word) {
  Strings parts;
  boost::split(parts, word, boost::is_any_of("=,:;@"));
  append(parts, {word, word.substr(word.find('=') + 1)});
  if (word.size() > 2 && word[0] == '-')
    parts.push_back(word.substr(2));
  std::erase(parts, "");
  return parts;
}

std::set<fs::path> named_paths(const BoundWorkload& bound, const OutFolder& out) {
  const Workload& workload = bound.workload;
  PathFinder finder(bound, out);
  Strings written;
  if (const auto* run = std::get_if<RunWork>(&workload.work)) {
    finder.add_words(bound.service_command(run->args).args);
  } else if (const auto* shell = std::get_if<ShellWork>(&workload.work)) {
    const ShellLine line = expand_shell_line(shell->line, bound.placeholders());
    finder.add_words(line.words);
    written = line.redirected;
  } else if (std::holds_alternative<TestWork>(workload.work)) {
    for (const fs::path& word : bound.variant->built.test_files)
      finder.add_word(word);
  }
  if (workload.service)
    finder.add_words(bound.service_command(workload.service->run).args);
  for (const auto& [name, value] : workload.env)
    if (name != "PATH")
      finder.add_word(expand(value, bound.placeholders()));
  for (const std::string& word : written)
    finder.remove(word);

  std::set<fs::path> paths = std::move(finder.paths);
  for (const std::string& input : workload.inputs)
    paths.insert(bound.path(input));
  if (!workload.stdin_file.empty() && !is_kernel_file(bound.path(workload.stdin_file)))
    paths.insert(bound.path(workload.stdin_file));
  // The project's own sources are left out: those that matter have changed the compiler too.
  if (const auto* build = std::get_if<BuildWork>(&workload.work);
      build != nullptr && !build->source.empty() &&
      real_path(bound.path(build->source)) != bound.source)
    paths.insert(bound.path(build->source));
  return paths;
}

} // namespace pgo_build
