#include "pgo_build/engine/inputs.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

// The first letter of a stored value says whether it is worth showing.
constexpr char readable = '=';
constexpr char opaque = '#';

std::string describe_change(const std::string& label, const std::string& before,
                            const std::string& now) {
  constexpr std::size_t short_enough = 60;
  if (!now.starts_with(readable) || before.empty() ||
      std::max(before.size(), now.size()) > short_enough)
    return label + " changed";
  return fmt::format("{} changed from \"{}\" to \"{}\"", label, before.substr(1), now.substr(1));
}

/// These change by themselves, and /dev/stdout may even lead to this run's own log.
bool is_kernel_file(const fs::path& path) {
  return is_within(path, "/proc") || is_within(path, "/sys") ||
         (is_within(path, "/dev") && !is_within(path, "/dev/shm"));
}

} // namespace

void Inputs::value(const std::string& label, const std::string& value) {
  description_[label] = readable + value;
}

void Inputs::digest(const std::string& label, const std::string& hash) {
  description_[label] = opaque + hash;
}

void Inputs::commands(const std::vector<Command>& commands) {
  Strings lines;
  for (const Command& command : commands)
    lines.push_back(command.to_shell() + " in " + command.cwd.string());
  value("the command", join(lines, "\n"));
}

void Inputs::file(const fs::path& path) {
  if (const auto last = sources_.remembered(path, path)) {
    description_[path] = *last;
    return;
  }
  const bool inside = sources_.is_ours(path);
  digest(path, sources_.hashes.of(path, [&](const fs::path& entry) {
    return entry.filename() == ".git" || (!inside && sources_.is_ours(entry));
  }));
}

void Inputs::files(const std::string& label, const Paths& paths) {
  for (const fs::path& path : paths) {
    if (const auto last = sources_.remembered(label, path)) {
      description_[label] = *last;
      return;
    }
  }
  digest(label, sources_.hashes.of_all(paths));
}

void Inputs::mentioned_file(const fs::path& path) {
  if (description_.contains(path) || is_kernel_file(path))
    return;
  mentioned_.push_back(path);
  std::error_code not_a_path;
  if (sources_.remembered(path, path) || fs::is_regular_file(path, not_a_path))
    file(path);
}

void Inputs::refresh() {
  for (const fs::path& path : std::exchange(mentioned_, {})) {
    description_.erase(path);
    mentioned_file(path);
  }
}

std::string explain_change(const Description& before, const Description& now) {
  Strings changes;
  for (const auto& [label, value] : now) {
    const auto old = before.find(label);
    if (old == before.end())
      changes.push_back(label + " is new");
    else if (old->second != value)
      changes.push_back(describe_change(label, old->second, value));
  }
  for (const auto& [label, value] : before)
    if (!now.contains(label))
      changes.push_back(label + " is gone");
  constexpr std::size_t shown = 4;
  if (const std::size_t count = changes.size(); count > shown) {
    changes.resize(shown);
    changes.push_back(fmt::format("and {} more", count - shown));
  }
  return join(changes, "; ");
}

} // namespace pgo_build
