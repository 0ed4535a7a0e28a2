#include "pgo_build/buildsys/cmake/embedded_files.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// Empty for a file that is gone, or is no source, such as a precompiled header.
std::string source_text(const fs::path& file) {
  if (!fs::is_regular_file(file) || contains(read_head(file, 4096), {"\0", 1}))
    return "";
  return read_file(file);
}

/// Whatever stands between quotes, however they are escaped.
void add_quoted_files(std::string_view text, const Paths& folders, std::set<fs::path>& files) {
  constexpr std::size_t longest_path = 4096;
  for (std::string name : split(text, '"')) {
    std::erase(name, '\\');
    if (name.size() > longest_path || !contains(name, "/") || contains(name, "\n"))
      continue;
    for (const fs::path& folder : folders)
      if (std::error_code no_path; fs::is_regular_file(folder / name, no_path))
        files.insert(real_path(folder / name));
  }
}

} // namespace

RuleList find_embedding_compiles(const Dependencies& graph) {
  std::map<std::uint32_t, bool> known;
  const auto embeds = [&](std::uint32_t id) {
    const auto [entry, is_new] = known.try_emplace(id);
    if (is_new)
      entry->second = contains(source_text(graph.files[id].path), ".incbin");
    return entry->second;
  };
  std::set<std::uint32_t> objects;
  for (const Dependencies::Rule& rule : graph.rules)
    if (graph.compiles(rule) && std::ranges::any_of(rule.inputs, embeds))
      objects.insert(rule.outputs.front());
  // An object has one rule from the build file, and one from its depfile.
  RuleList compiles;
  for (const Dependencies::Rule& rule : graph.rules)
    if (objects.contains(rule.outputs.front()))
      compiles.push_back(&rule);
  return compiles;
}

std::set<fs::path> files_named_by(const RuleList& compiles, const Dependencies& graph,
                                  const fs::path& source) {
  const auto is_own = [&](const fs::path& file) {
    return is_within(file, source) || is_within(file, graph.tree);
  };
  std::set<fs::path> files;
  for (const Dependencies::Rule* rule : compiles) {
    add_quoted_files(rule->definitions, {graph.tree}, files);
    for (const std::uint32_t id : rule->inputs)
      if (const fs::path file = graph.files[id].path; is_own(file))
        add_quoted_files(source_text(file), {graph.tree, source, file.parent_path()}, files);
  }
  std::erase_if(files, [&](const fs::path& file) {
    return is_own(file) || is_within(file, "/proc") || is_within(file, "/sys");
  });
  return files;
}

} // namespace pgo_build
