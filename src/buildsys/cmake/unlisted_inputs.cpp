#include "pgo_build/buildsys/cmake/unlisted_inputs.hpp"

#include "pgo_build/buildsys/cmake/embedded_files.hpp"
#include "pgo_build/buildsys/cmake/external_projects.hpp"
#include "pgo_build/buildsys/cmake/scripts.hpp"
#include "pgo_build/engine/file_status.hpp"

#include <algorithm>

// The kinds of observation:
//   setup     the source folder's version; the environment, if any part could read it; and whether
//             a source embeds a file
//   file      the contents of a file that a source may embed
//   external  by an external project's name: the local files that it is made from

namespace pgo_build {
namespace {

/// LTO's cache goes by the bitcode, which names an embedded file and does not hold it.
void discard_lto_caches(const fs::path& tree, const OutFolder& out) {
  Paths caches;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree))
    if (entry.path().filename() == "thinlto-cache")
      caches.push_back(entry.path());
  for (const fs::path& cache : caches)
    out.discard(cache);
}

/// Those objects, and all that is made from them: under LTO it is the link that reads an embedded
/// file, and the bitcode stays the same.
std::set<std::uint32_t> holders_of_embedded_files(const Dependencies& graph) {
  std::set<std::uint32_t> holders;
  for (const Dependencies::Rule* rule : find_embedding_compiles(graph))
    holders.insert(rule->outputs.front());
  const auto is_holder = [&](std::uint32_t id) { return holders.contains(id); };
  for (std::size_t known = 0; known < holders.size();) {
    known = holders.size();
    for (const Dependencies::Rule& rule : graph.rules)
      if (!graph.compiles(rule) && std::ranges::any_of(rule.inputs, is_holder))
        holders.insert(rule.outputs.front());
  }
  return holders;
}

/// False if the build has no such outputs.
bool delete_doubtful_outputs(const Dependencies& graph, const OutFolder& out) {
  const std::set<std::uint32_t> holders = holders_of_embedded_files(graph);
  bool deleted = false;
  for (const Dependencies::Rule& rule : graph.rules) {
    const std::uint32_t output = rule.outputs.front();
    if (rule.has_link_commands || (holders.contains(output) && !graph.files[output].is_generated))
      deleted = graph.delete_outputs(rule, out) || deleted;
  }
  return deleted;
}

} // namespace

UnlistedInputs::UnlistedInputs(Place place, FileHashes& hashes)
    : place_(std::move(place)), hashes_(hashes), source_(place_.source.version(hashes)),
      began_(file_clock_now()), known_(load_observations(place_.store).value_or(Observations())) {}

std::string UnlistedInputs::find_change() {
  for (const ExternalProject& project : read_external_projects(place_.store.string() + ".external"))
    if (known_["external"][project.name] != project.hash_inputs(place_.source.root, hashes_))
      return "what the external project " + project.name + " is made from changed";
  return known_["setup"].contains("source") ? known_change() : "";
}

std::string UnlistedInputs::known_change() {
  std::map<std::string, std::string>& setup = known_["setup"];
  if (setup["source"] == unsure_mark)
    return "the last build was cut short";
  if (setup["source"] != source_.id)
    return source_.change;
  if (setup.contains("environment") && setup["environment"] != hash_environment())
    return "an environment variable changed";
  for (const auto& [file, contents] : known_["file"])
    if (look_at_file(file, hashes_) != contents)
      return file + " changed";
  return "";
}

std::string UnlistedInputs::before_build(LazyDependencies& dependencies, const Environment& env,
                                         StepContext& context) {
  const bool was_cut_short = known_["setup"]["source"] == unsure_mark;
  std::string change = known_change();
  if (place_.is_self_contained && change.empty())
    return "";
  std::string reason = renew_external_projects(change, context.out());
  known_["setup"]["source"] = unsure_mark;
  save_observations(place_.store, known_);
  const Dependencies& graph = dependencies.get();
  const fs::path generated = rerun_scripts({.graph = graph,
                                            .source = place_.source.root,
                                            .scratch = place_.store.string() + ".former",
                                            .env = env,
                                            .has_known_cause = !change.empty()},
                                           context);
  if (!generated.empty())
    reason = change = "a custom command made another " + generated.string();
  if (change.empty() || place_.is_self_contained)
    return reason;
  if (known_["setup"].contains("embeds") ||
      (was_cut_short && !find_embedding_compiles(graph).empty()))
    discard_lto_caches(place_.tree, context.out());
  return delete_doubtful_outputs(graph, context.out()) ? change : reason;
}

std::string UnlistedInputs::renew_external_projects(const std::string& change,
                                                    const OutFolder& out) {
  const fs::path list = place_.tree / external_projects_name;
  if (fs::exists(list))
    write_if_changed(place_.store.string() + ".external", read_file(list));
  std::string reason;
  for (const ExternalProject& project : read_external_projects(list)) {
    const std::string inputs = project.hash_inputs(place_.source.root, hashes_);
    const std::string former = std::exchange(known_["external"][project.name], inputs);
    if (former != inputs && project.start_over(place_.tree, out))
      reason = "what the external project " + project.name + " is made from changed";
    else if (!change.empty())
      project.build_again(place_.tree, out);
  }
  return reason;
}

void UnlistedInputs::after_build(bool did_work, LazyDependencies& dependencies) {
  std::map<std::string, std::string>& setup = known_["setup"];
  if (did_work && !place_.is_self_contained) {
    const Dependencies& graph = dependencies.get();
    const auto embedding = find_embedding_compiles(graph);
    const Seen before = std::exchange(known_["file"], {});
    if (embedding.empty())
      setup.erase("embeds");
    else
      setup["embeds"];
    for (const fs::path& file : files_named_by(embedding, graph, place_.source.root))
      watch_file({.path = file, .changed_during_step = changed_at(file) >= began_}, before,
                 known_["file"], hashes_);
    const auto is_unlisted = [](const Dependencies::Rule& rule) {
      return rule.script || rule.has_link_commands;
    };
    if (std::ranges::any_of(graph.rules, is_unlisted))
      setup["environment"];
  }
  if (setup.contains("environment"))
    setup["environment"] = hash_environment();
  setup["source"] = source_.id;
  save_observations(place_.store, known_);
}

} // namespace pgo_build
