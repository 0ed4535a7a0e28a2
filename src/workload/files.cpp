#include "pgo_build/workload/files.hpp"

#include "pgo_build/support/hash.hpp"
#include "pgo_build/workload/named_paths.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <glob.h>
#include <mutex>
#include <sys/stat.h>
#include <unistd.h>

// The kinds of observation, each by a path. All workloads share them.
//   stamp        of a file as the last workload left it
//   output KEY   a file that this workload writes
//   suspect KEY  a file, or the folder of a new file, that changed during its last run

namespace pgo_build {
namespace {

/// Workloads run side by side, and share what is remembered.
std::mutex memory_mutex;

/// It leaves out the ctime: a workload that makes a hard link to its input has not written to it.
std::string write_stamp(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return "";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

Paths matches_of(const fs::path& pattern) {
  if (std::error_code absent;
      pattern.string().find_first_of("*?[") == std::string::npos || fs::exists(pattern, absent))
    return {pattern};
  // The folders that exist are not patterns, whatever letters their names hold.
  fs::path fixed = pattern.parent_path();
  for (std::error_code absent; !fs::is_directory(fixed, absent);)
    fixed = fixed.parent_path();
  std::string text;
  for (const char letter : fixed.string())
    text += letter == '/' ? std::string{letter} : std::string{'\\', letter};
  glob_t found{};
  ::glob((fs::path(text) / pattern.lexically_relative(fixed)).c_str(), GLOB_NOSORT, nullptr,
         &found);
  Paths paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

} // namespace

WorkloadFiles::WorkloadFiles(const BoundWorkload& bound, const OutFolder& out)
    : out_(out), named_(named_paths(bound, out)) {
  const std::string key =
      hash_text(bound.role == Role::Training ? bound.workload.name : bound.title());
  outputs_ = "output " + key;
  suspects_ = "suspect " + key;
  const std::scoped_lock lock(memory_mutex);
  recall();
}

/// What is lost is learnt again, at the cost of one more run.
void WorkloadFiles::recall() {
  memory_ = load_observations(memory_file()).value_or(Observations());
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders.
void WorkloadFiles::walk_entry(const fs::path& path, bool inside_out, std::set<fs::path>& seen,
                               const Visit& visit) const {
  if (path.filename() == ".git" || (!inside_out && out_.is_ours(path)))
    return;
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) {
    if (const std::string stamp = write_stamp(path);
        !stamp.empty() && ::access(path.c_str(), R_OK) == 0)
      visit(path, stamp);
  } else if (seen.insert(real_path(path)).second) { // Links may lead in a circle.
    for (const std::string& name : names_in(path))
      walk_entry(path / name, inside_out, seen, visit);
  }
}

void WorkloadFiles::walk(const fs::path& path, const Visit& visit) const {
  std::set<fs::path> seen;
  for (const fs::path& match : matches_of(path))
    walk_entry(match, out_.is_ours(path), seen, visit);
}

bool WorkloadFiles::has_written(const fs::path& file) const {
  return memory_.contains(outputs_) && memory_.at(outputs_).contains(file);
}

bool WorkloadFiles::is_output(const fs::path& file, const std::string& stamp) const {
  return has_written(file) && memory_.at("stamp").at(file) == stamp;
}

void WorkloadFiles::describe(Inputs& inputs) const {
  for (const fs::path& path : named_)
    inputs.found_at(path, [&](FileHashes& hashes) {
      Hasher all;
      std::string hash;
      walk(path, [&](const fs::path& file, const std::string& stamp) {
        if (is_output(file, stamp))
          return;
        hash = hashes.of(file);
        all.add_field(file.string(), hash);
        hash = file == path ? hash : all.digest();
      });
      return hash;
    });
}

void WorkloadFiles::before_run() {
  for (const fs::path& path : named_)
    walk(path, [&](const fs::path& file, const std::string& stamp) {
      before_[hash_number(file.string())] = {hash_number(stamp), is_output(file, stamp)};
    });
}

void WorkloadFiles::after_run(StepContext& context) {
  const std::scoped_lock lock(memory_mutex);
  recall();
  const Seen earlier = std::exchange(memory_[suspects_], {});
  Seen& suspects = memory_[suspects_];
  std::set<std::uint64_t> present;
  bool wrote = false;
  for (const fs::path& path : named_)
    walk(path, [&](const fs::path& file, const std::string& stamp) {
      const std::uint64_t id = hash_number(file.string());
      const auto old = before_.find(id);
      const bool is_new = old == before_.end();
      if (!present.insert(id).second || (!is_new && old->second.first == hash_number(stamp)))
        return;
      const bool again = earlier.contains(file) || (is_new && earlier.contains(file.parent_path()));
      if (again || has_written(file) || (is_new && named_.contains(file))) {
        memory_["stamp"][file] = stamp;
        memory_[outputs_][file];
        wrote = true;
        if (is_new && again)
          suspects[file.parent_path()]; // It may go on making files with new names.
        return;
      }
      suspects[file];
      if (is_new)
        suspects[file.parent_path()];
      context.wrote_changed_inputs = false;
    });
  if (std::ranges::any_of(before_, [&](const auto& old) {
        return !old.second.second && !present.contains(old.first);
      }))
    context.wrote_changed_inputs = false;
  if (wrote)
    context.wrote_changed_inputs = context.wrote_changed_inputs.value_or(true);
  save_observations(memory_file(), memory_);
}

} // namespace pgo_build
