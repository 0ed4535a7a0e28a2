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
  // A reason goes into the report. A command, a definition or a variable may hold a secret.
  const bool is_private =
      label == "the command" || label.starts_with("the definition ") || label.starts_with('$');
  if (!now.starts_with(readable) || before.empty() || is_private ||
      std::max(before.size(), now.size()) > short_enough)
    return label + " changed";
  return fmt::format("{} changed from \"{}\" to \"{}\"", label, before.substr(1), now.substr(1));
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

void Inputs::found_at(const fs::path& path, const std::function<std::string(FileHashes&)>& hash) {
  if (const auto last = sources_.remembered ? sources_.remembered(path, path) : std::nullopt)
    description_[path] = *last;
  else if (const std::string value = hash(sources_.hashes); !value.empty())
    digest(path, value);
}

void Inputs::file(const fs::path& path) {
  const bool inside = out().is_ours(path);
  found_at(path, [&](FileHashes& hashes) {
    return hashes.of(path, [&](const fs::path& entry) {
      return entry.filename() == ".git" || (!inside && out().is_ours(entry));
    });
  });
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
