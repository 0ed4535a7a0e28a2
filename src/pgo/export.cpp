#include "pgo_build/pgo/export.hpp"

#include "pgo_build/build/build_system.hpp"
#include "pgo_build/pgo/export_settings.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/plan/privacy.hpp"
#include "pgo_build/profile/contextual.hpp"
#include "pgo_build/support/git.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/version.hpp"

#include <algorithm>
#include <ctime>
#include <fmt/chrono.h>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* export_step = "profile.export";
constexpr const char* exported_bolt_name = "bolt_profile";

Json exported_workloads(const Plan& plan, const ProfilePlaces& places) {
  Json list = Json::array();
  for (const Workload& workload : plan.project->training()) {
    list.push_back({{"name", workload.name}, {"weight", workload.weight}});
    if (const std::string command = shareable_command(workload, plan.request, places.checkout);
        !command.empty())
      list.back()["command"] = command;
  }
  return list;
}

/// What origin.json says of a profile that did not come with one.
Json new_origin(const Plan& plan, const ProfilePlaces& places, const std::string& revision) {
  const Toolchain& compiler = plan.tools.compiler;
  const bool trains = plan.request.trains_pgo();
  Json origin{
      {"version", origin_version},
      {"revision", trains && !revision.empty() ? Json(revision) : Json()},
      {"compiler", {{"id", compiler.is_clang() ? "Clang" : "GNU"}, {"version", compiler.version}}},
      {"pgo", plan.request.pipeline.pgo},
      {"checkout", places.checkout.lexically_relative(places.source).string()},
      {"workloads", trains ? exported_workloads(plan, places) : Json::array()},
      {"speedup", nullptr}};
  // The first bytes of its MD5, as CMake prints it. They tell another path, and not which it was.
  if (!compiler.is_clang() && trains)
    origin["source_path_hash"] = fmt::format("{:04x}", __builtin_bswap16(static_cast<std::uint16_t>(
                                                           function_guid(places.source.native()))));
  return origin;
}

/// Of the variant that the replay file reproduces; null if it was not timed.
Json measured_speedup(const RunReport& report) {
  const bool is_pgo = report.shipped != "bolt" && report.shipped != baseline_name;
  for (const RunReport::Variant& variant : report.variants)
    if (variant.speedup && variant.name == (is_pgo ? report.shipped : "pgo"))
      return {{"ratio", variant.speedup->ratio},
              {"low", variant.speedup->low},
              {"high", variant.speedup->high}};
  return nullptr;
}

std::string todays_date() {
  const auto seconds = static_cast<std::time_t>(
      parse_unsigned(environment("SOURCE_DATE_EPOCH")).value_or(std::time(nullptr)));
  return fmt::format("{:%Y-%m-%d}", fmt::gmtime(seconds));
}

/// Relative to the folder.
Paths names_under(const fs::path& folder) {
  Paths names = files_under(folder);
  for (fs::path& name : names)
    name = name.lexically_relative(folder);
  return names;
}

/// The files that the last export wrote there. Any other is the user's.
Paths names_of_export(const fs::path& folder) {
  const Json bolted =
      is_export(folder) ? read_origin(folder).value("bolt_profiles", Json()) : Json();
  Paths names = names_under(folder);
  std::erase_if(names, [&](const fs::path& name) {
    if (name.parent_path() == exported_bolt_name)
      return std::count(bolted.begin(), bolted.end(), name.filename().string()) == 0;
    if (name.parent_path() == exported_profile_name)
      return name.extension() != ".gcda";
    return !contains(Strings{origin_name, exported_profile_name}, name.string()) &&
           !contains(replay_file_names(), name.string()) && !is_unfinished_name(name);
  });
  return names;
}

struct Export {
  Json origin;
  ProfilePlaces places;
  fs::path profile;
  fs::path stored;       ///< The export that the profile came from, if any.
  fs::path bolt_profile; ///< Empty if there is none.
  fs::path llvm_profdata;
  fs::path staged; ///< Where the folder is put together.
  fs::path folder;
  ReplayFile replay;
  bool baseline_shipped = false;
  Strings warnings;

  void describe(Inputs& inputs) const {
    if (baseline_shipped)
      inputs.value("what shipped", baseline_name);
    inputs.value("--export", folder);
    inputs.digest("what origin.json says", hash_text(to_text(origin)));
    inputs.digest(replay.name, hash_text(replay.text));
    if (!bolt_profile.empty())
      inputs.file(bolt_profile);
  }

  Outcome<> run(StepContext& context) const {
    if (baseline_shipped)
      throw Skipped("the baseline shipped, so there is nothing to export; " + folder.string() +
                    " is as it was");
    for (const std::string& warning : warnings)
      context.warn(warning);
    Json written = origin;
    written.emplace("date", todays_date());
    written.emplace("pgo_build_version", pgo_build_version());
    stage_files(written, context);
    const Paths names = names_under(staged);
    if (!changes_only_the_record(written, names))
      replace_files(written, names);
    context.out().discard(staged);
    Strings question{"check-ignore", "--"};
    question.insert(question.end(), names.begin(), names.end());
    if (const Strings ignored = split(ask_git(folder, question), '\n');
        !ignored.empty() && !is_within(folder, places.out))
      context.warn(fmt::format("git ignores {} in {}; commit the folder with git add --force",
                               ignored.front(), folder.string()));
    Outcome<> outcome{.outputs = {folder / origin_name}};
    for (const fs::path& name : names)
      outcome.outputs.push_back(folder / name);
    return outcome;
  }

private:
  /// One by one, so that the user's files there stay as they are.
  void replace_files(const Json& written, const Paths& names) const {
    Paths old = names_of_export(folder);
    std::erase_if(old, [&](const fs::path& name) {
      return name == origin_name || std::ranges::count(names, name) > 0;
    });
    // First, so that a folder which a kill leaves half written is still known as an export.
    write_file(folder / origin_name, to_text(written));
    withdraw_files(folder, old);
    for (const fs::path& name : names)
      if (!is_same(name))
        publish_copy(staged / name, folder / name);
  }

  [[nodiscard]] bool is_same(const fs::path& name) const {
    return is_plain_file(staged / name) && is_plain_file(folder / name) &&
           hash_file(staged / name) == hash_file(folder / name);
  }

  void stage_files(Json& written, StepContext& context) const {
    context.out().make_empty(staged);
    if (stored.empty())
      written["files"] = write_portable_profile(profile, staged / exported_profile_name, places,
                                                {context, llvm_profdata});
    else
      publish_copy(profile_in(stored), staged / exported_profile_name);
    if (!bolt_profile.empty())
      publish_copy(bolt_profile, staged / exported_bolt_name);
    // A profile that the user put into this very folder stays theirs.
    if (!is_within(bolt_profile, folder))
      written["bolt_profiles"] = names_under(staged / exported_bolt_name);
    else if (is_export(folder))
      written["bolt_profiles"] = read_origin(folder).value("bolt_profiles", Json::array());
    write_file(staged / replay.name, replay.text);
  }

  /// A later date or another timing of the same profile is not worth a commit.
  [[nodiscard]] bool changes_only_the_record(Json written, const Paths& names) const {
    if (!is_export(folder))
      return false;
    Json old = read_origin(folder);
    if (old["speedup"].is_null() && !written["speedup"].is_null() && stored.empty())
      return false;
    for (const char* key : {"revision", "date", "speedup", "pgo_build_version"})
      written[key] = old[key];
    const auto stays = [&](const fs::path& name) { return name == origin_name || is_same(name); };
    return written == old && std::ranges::all_of(names, stays) &&
           std::ranges::all_of(names_of_export(folder), stays);
  }
};

Export export_for(const Plan& plan, const Profile& profile, const std::string& revision,
                  const RunReport& report, const BuiltTree* built) {
  const Request& request = plan.request;
  Export work{.places = profile_places(request),
              .profile = profile.file,
              .stored = is_export(request.pgo.use_profile) ? request.pgo.use_profile : "",
              .llvm_profdata = plan.tools.profile_reader.value_or(plan.tools.compiler).profdata,
              .staged = plan.layout.work(export_step),
              .folder = request.pgo.export_folder};
  work.origin =
      work.stored.empty() ? new_origin(plan, work.places, revision) : read_origin(work.stored);
  work.origin["settings"] = exported_settings(plan, work.places, built);
  const bool is_upkeep = request.pgo.stored_profile == work.folder && is_export(work.folder);
  work.origin["recipe"] = exported_recipe(
      request, is_upkeep ? read_origin(work.folder).value("recipe", Json()) : Json());
  work.replay = plan.build_system().replay_file(work.origin["settings"], exported_profile_name);

  if (Json speedup = measured_speedup(report); !speedup.is_null())
    work.origin["speedup"] = std::move(speedup);
  if (const fs::path& given = request.bolt.use_profile; !given.empty())
    work.bolt_profile = is_export(given) ? given / exported_bolt_name : given;
  else if (!report.bolt.empty())
    work.bolt_profile = plan.layout.bolt_profile();
  else if (!work.stored.empty() && fs::exists(work.stored / exported_bolt_name))
    work.bolt_profile = work.stored / exported_bolt_name;

  work.baseline_shipped = report.shipped == baseline_name;
  if (request.pipeline.allocator == "huge-pages")
    work.warnings.emplace_back(work.replay.name +
                               " cannot give the huge-pages allocator; run the program with "
                               "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 for a like effect");
  return work;
}

} // namespace

void plan_export(Plan& plan, const std::optional<Profile>& profile,
                 const std::optional<Tree>& optimized) {
  const fs::path& folder = plan.request.pgo.export_folder;
  if (folder.empty() || !profile)
    return;
  if (folder.parent_path() == plan.layout.out &&
      contains(plan.outputs(), folder.filename().string()))
    throw bad_input("--export " + folder.string() + " is a name that this run uses itself",
                    "choose another");
  plan.will_write(folder);
  Step step{export_step, plan.tools.profile_reader ? StepIds{profile->step}
                                                   : plan.with_compiler({profile->step})};
  for (const Step& earlier : plan.graph.steps())
    if (std::ranges::find(step.needs, StepId{earlier.id}) == step.needs.end())
      step.after.push_back({earlier.id});
  // The report so far says what shipped, and how fast it is.
  const auto make = [&plan, profile = *profile, optimized,
                     revision = git_revision(plan.request.source),
                     reporters = plan.reporters](const Results& results) {
    RunReport report;
    for (const auto& reporter : reporters)
      if (!results.is_dry_run())
        reporter(report, results);
    const BuiltTree built = optimized ? results[optimized->build] : BuiltTree();
    return export_for(plan, profile, revision, report, optimized ? &built : nullptr);
  };
  const StepId done = plan.graph.add(step, make);
  plan.reporters.emplace_back([done, &folder](RunReport& report, const Results& results) {
    if (results.has(done))
      report.exported = folder;
  });
}

} // namespace pgo_build
