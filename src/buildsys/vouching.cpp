#include "pgo_build/buildsys/vouching.hpp"

#include "pgo_build/buildsys/dates.hpp"
#include "pgo_build/journal/vouchers.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {

void vouch_for_outputs(const Dependencies& graph, std::int64_t recorded, const fs::path& folder) {
  std::vector<bool> is_in_tree;
  is_in_tree.reserve(graph.files.size());
  for (const Dependencies::File& file : graph.files)
    is_in_tree.push_back(is_within(file.path, graph.tree) && (file.is_made || file.is_named));
  // An output has one rule from the build file, and one from its depfile.
  std::map<std::uint32_t, std::set<std::uint32_t>> inputs_in_tree;
  std::set<std::uint32_t> doubtful;
  for (const Dependencies::Rule& rule : graph.rules) {
    std::set<std::uint32_t>& inputs = inputs_in_tree[rule.outputs.front()];
    std::ranges::copy_if(rule.inputs, std::inserter(inputs, inputs.end()),
                         [&](std::uint32_t id) { return is_in_tree[id]; });
    // A command after a link would work on its own result.
    if (rule.outputs.size() > 1 || rule.has_link_commands)
      doubtful.insert(rule.outputs.front());
  }
  const Journal journal(graph.tree);
  std::map<fs::path, std::string> hashes;
  for (const auto& [id, inputs] : inputs_in_tree) {
    const fs::path output = graph.files[id].path;
    const std::int64_t made = date_of(output);
    // clang refuses a precompiled header once its sources have other dates.
    bool is_current = !doubtful.contains(id) && made <= recorded && output.extension() != ".pch" &&
                      fs::exists(journal.entry_file(output));
    std::map<fs::path, std::string> contents;
    for (auto input = inputs.begin(); is_current && input != inputs.end(); ++input) {
      const Dependencies::File& file = graph.files[*input];
      if (!fs::is_regular_file(file.path)) {
        // A header that is gone may have hidden another. A link also lists LTO's temporary files.
        is_current = !file.is_made && (output.extension() != ".o" || fs::is_directory(file.path));
        continue;
      }
      is_current = date_of(file.path) <= made;
      if (!hashes.contains(file.path))
        hashes[file.path] = hash_file(file.path);
      contents[file.path] = hashes[file.path];
    }
    if (is_current)
      Vouchers{journal, folder}.vouch_for(output, contents);
  }
}

} // namespace pgo_build
