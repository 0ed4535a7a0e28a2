#include "pgo_build/buildsys/build_inputs.hpp"

#include "pgo_build/buildsys/dates.hpp"
#include "pgo_build/buildsys/lookups.hpp"
#include "pgo_build/buildsys/vouching.hpp"
#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/engine/file_status.hpp"

#include <algorithm>

// The kinds of observation, each but the last two by a file's path:
//   file     its contents            date    its mtime
//   tests    see `tested_names`  shadowing see `find_shadowing_files`
//   folder   one that is searched    setup   what holds for the whole tree

namespace pgo_build {
namespace {

std::int64_t as_time(const std::string& text) {
  return static_cast<std::int64_t>(parse_unsigned(text).value_or(0));
}

} // namespace

BuildInputs::BuildInputs(Place place, FileHashes& hashes)
    : place_(std::move(place)), hashes_(hashes) {
  std::optional<Observations> loaded = load_observations(place_.store);
  is_damaged_ = !loaded && fs::exists(place_.store);
  must_record_ = !loaded;
  known_ = std::move(loaded).value_or(Observations());
}

std::string BuildInputs::revision() const {
  return place_.generator ? CodeModel::revision(place_.tree) : "";
}

BuildInputs::Changes BuildInputs::compare(bool with_tree) {
  Changes changes;
  for (const auto& [path, value] : known_["file"]) {
    if (!with_tree && (is_within(path, place_.tree) || hashes_.is_ours(path)))
      continue;
    at_start_[path] = look_at_file(path, hashes_);
    if (at_start_[path] != value)
      changes[path] = path + " changed";
  }
  const ShadowingFiles shadowing = find_shadowing_files(known_, hashes_, INT64_MAX);
  const ShadowingFiles& former = known_["shadowing"];
  for (const ShadowingFiles* side : {&shadowing, &former})
    for (const auto& [path, value] : *side)
      if (!shadowing.contains(path) || !former.contains(path) ||
          shadowing.at(path) != former.at(path))
        changes.emplace(path, "what is found in place of or through " + path + " changed");
  return changes;
}

bool BuildInputs::setup_differs(const std::string& part, const std::string& value) {
  return known_["setup"].contains(part) && known_["setup"][part] != value;
}

std::string BuildInputs::find_change() {
  if (is_damaged_)
    return "its list of sources is damaged";
  const Changes changes = compare(false);
  return changes.empty() ? "" : changes.begin()->second;
}

std::string BuildInputs::before_build(LazyDependencies& dependencies, const OutFolder& out) {
  if (fs::exists(marker()) && !is_damaged_) {
    Observations killed = load_observations(marker()).value_or(Observations());
    began_ = as_time(killed["setup"]["time"]);
    record(dependencies.get(), true, killed["setup"]);
    recovered_ = true;
  }
  began_ = file_clock_now();
  out.discard(vouchers());
  const Changes changes = compare(true);
  keep_dates_of_rewritten_files(changes);
  const bool is_new_checkout =
      known_["setup"].contains("time") &&
      date_of(place_.source / "CMakeLists.txt") > as_time(known_["setup"]["time"]);
  std::string reason;
  if (!changes.empty() || is_damaged_ || is_new_checkout ||
      setup_differs("compile", place_.setup.compile) || setup_differs("link", place_.setup.link) ||
      setup_differs("configure", revision())) {
    const Dependencies& graph = dependencies.get();
    const std::vector<Outdated> outdated = find_outdated(graph, changes);
    // A generated header that is deleted comes back with a new date, and often the same contents.
    const auto generates = [&](const Outdated& stale) {
      return graph.files[stale.rule->outputs.front()].is_generated;
    };
    if (is_new_checkout || std::ranges::any_of(outdated, generates))
      vouch_for_outputs(graph, recovered_ ? began_ : as_time(known_["setup"]["time"]), vouchers());
    for (const Outdated& stale : outdated)
      if (graph.delete_outputs(*stale.rule, out) && reason.empty())
        reason = stale.why;
    if (reason.empty() && !changes.empty())
      reason = changes.begin()->second;
    must_record_ = true;
  }
  save_observations(marker(), {{"setup", setup_at(began_)}});
  return reason;
}

void BuildInputs::before_first_build() { began_ = file_clock_now(); }

/// file(WRITE) gives a header a new date at each configure.
void BuildInputs::keep_dates_of_rewritten_files(const Changes& changes) {
  for (const auto& [path, date] : known_["date"])
    if (is_within(path, place_.tree) && !changes.contains(path) && date_of(path) > as_time(date) &&
        belongs_to_tree(path, place_.tree) && fs::file_size(path) > 0)
      set_date(path, as_time(date));
}

bool BuildInputs::is_left_to_tool(const std::string& path) {
  const std::int64_t date = date_of(path);
  return !recovered_ && date > as_time(known_["setup"]["time"]);
}

std::string BuildInputs::why_outdated(const Dependencies& graph, const Dependencies::Rule& rule,
                                      const std::vector<const std::string*>& changes) {
  const bool compiles = graph.compiles(rule);
  if (is_damaged_)
    return "its list of sources is damaged";
  if (compiles && setup_differs("compile", place_.setup.compile))
    return "the compiler's environment or configuration changed";
  const bool links = graph.links(rule);
  if (links && setup_differs("link", place_.setup.link))
    return "the linker's environment or configuration changed";
  const bool generates = !compiles && !links;
  for (const std::uint32_t id : rule.inputs) {
    const Dependencies::File& input = graph.files[id];
    // The build tool sees a later date itself, and then a generator may leave its output untouched.
    if (changes[id] != nullptr && (!generates || !input.is_named || !is_left_to_tool(input.path)))
      return *changes[id];
  }
  return "";
}

std::vector<BuildInputs::Outdated> BuildInputs::find_outdated(const Dependencies& graph,
                                                              const Changes& changes) {
  std::vector<const std::string*> by_id;
  by_id.reserve(graph.files.size());
  for (const Dependencies::File& file : graph.files)
    by_id.push_back(changes.contains(file.path) ? &changes.at(file.path) : nullptr);
  std::vector<Outdated> outdated;
  for (const Dependencies::Rule& rule : graph.rules)
    if (std::string why = why_outdated(graph, rule, by_id); !why.empty())
      outdated.push_back({&rule, std::move(why)});
  return outdated;
}

bool BuildInputs::delete_overtaken(const OutFolder& out) {
  std::set<std::string> rewritten;
  for (const auto& [path, contents] : at_start_)
    if (is_within(path, place_.tree) && look_at_file(path, hashes_) != contents)
      rewritten.insert(path);
  if (rewritten.empty())
    return false;
  must_record_ = true; // A custom command's depfile may be among them.
  const Dependencies graph = read_dependencies(place_.generator, place_.tree);
  bool deleted = false;
  for (const Dependencies::Rule& rule : graph.rules) {
    const auto came_later = [&](std::uint32_t id) {
      const Dependencies::File& input = graph.files[id];
      return input.is_named && rewritten.contains(input.path) &&
             changed_at(input.path) > changed_at(graph.files[rule.outputs.front()].path);
    };
    if (std::ranges::any_of(rule.inputs, came_later))
      deleted = graph.delete_outputs(rule, out) || deleted;
  }
  return deleted;
}

void BuildInputs::after_build(bool did_work, LazyDependencies& dependencies, const OutFolder& out) {
  // The build tool may have run CMake.
  if (did_work || must_record_ || setup_differs("configure", revision()))
    record(dependencies.get(), false, setup_at(file_clock_now()));
  out.discard(vouchers());
  out.discard(marker());
}

void BuildInputs::after_failed_build(const OutFolder& out) {
  try {
    LazyDependencies graph = dependencies();
    after_build(true, graph, out);
  } catch (const std::exception&) {
    return;
  }
}

void BuildInputs::record_file(const Dependencies::File& file, bool was_killed, Observations& now) {
  const std::string& path = file.path;
  const std::string value = look_at_file(path, hashes_);
  const std::string former = known_["file"].contains(path) ? known_["file"][path] : "";
  // It may be a link to another file of the tree, as bin/clang++ is.
  const bool is_ours = is_within(path, place_.tree)
                           ? belongs_to_tree(real_path(path), real_path(place_.tree))
                           : hashes_.is_ours(path);
  // After a kill, a new checkout may have renewed every file.
  const bool touched = changed_at(path) >= began_ && !(was_killed && former == value);
  const bool changed =
      !is_ours && (touched || (at_start_.contains(path) && at_start_[path] != value));
  if (value != FileHashes::missing)
    watch_file({.path = path, .changed_during_step = changed, .is_surely_read = file.is_named},
               known_["file"], now["file"], hashes_);
  if (!now["file"].contains(path))
    return;
  now["date"][path] = std::to_string(date_of(path));
  now["folder"][fs::path(path).parent_path()];
  if (file.is_named && (former != value || known_["tests"].contains(path)))
    if (const std::string names = tested_names(path); !names.empty())
      now["tests"][path] = names;
}

BuildInputs::Setup BuildInputs::setup_at(std::int64_t time) const {
  return {{"compile", place_.setup.compile},
          {"link", place_.setup.link},
          {"configure", revision()},
          {"time", std::to_string(time)}};
}

void BuildInputs::record(const Dependencies& graph, bool was_killed, Setup setup) {
  graph.fill_empty_depfiles();
  std::vector<bool> is_read(graph.files.size());
  for (const Dependencies::Rule& rule : graph.rules)
    for (const std::uint32_t id : rule.inputs)
      is_read[id] = true;
  Observations now;
  for (std::size_t id = 0; id < graph.files.size(); ++id) {
    const Dependencies::File& file = graph.files[id];
    // The configure step tracks the profile, and the other files of ours that only flags name.
    if (is_read[id] && !file.is_made &&
        (file.is_named || is_within(file.path, place_.tree) || !hashes_.is_ours(file.path)))
      record_file(file, was_killed, now);
  }
  for (const std::string& folder : graph.folders)
    now["folder"][folder];
  if (place_.generator)
    for (const fs::path& folder : CodeModel::compiler_folders(place_.tree))
      now["folder"][folder];
  now["shadowing"] = find_shadowing_files(now, hashes_, began_);
  now["setup"] = std::move(setup);
  save_observations(place_.store, now);
  known_ = std::move(now);
}

} // namespace pgo_build
