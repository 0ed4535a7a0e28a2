#include "pgo_build/pgo/export.hpp"

#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/git.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <ctime>
#include <fmt/chrono.h>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* export_step = "profile.export";
constexpr const char* exported_bolt_name = "bolt_profile";
/// More folders than any path has, which leaves a file's base name.
constexpr const char* strip_all_folders = "-static-func-strip-dirname-prefix=999";

/// Spells the source folder and the rest of the checkout as pgo.cmake reads them.
std::string without_places(const std::string& text, const ProfilePlaces& places) {
  const fs::path up = places.checkout.lexically_relative(places.source);
  return replace_all(replace_all(text, places.source.string(), "${source}"),
                     places.checkout.string(), "${source}/" + up.string());
}

bool holds_absolute_path(const std::string& text) {
  return std::ranges::any_of(std::string_view(" \"'=<>:;,"), [&](char before) {
    return contains(" " + text, std::string{before, '/'});
  });
}

Strings program_link_options(const Pipeline& pipeline) {
  Strings options;
  if (pipeline.non_pie)
    options.emplace_back("-no-pie");
  if (pipeline.static_cxx)
    options.emplace_back("-static-libstdc++");
  if (pipeline.allocator == "mimalloc" || pipeline.allocator == "jemalloc")
    append(options, {"-Wl,-u,malloc,--push-state,--no-as-needed", "-l" + pipeline.allocator,
                     "-Wl,--pop-state"});
  return options;
}

/// What pgo.cmake gives to every target, in the words that the optimized stage uses.
Json exported_settings(const Plan& plan, const ProfilePlaces& places) {
  const Pipeline& pipeline = plan.request.pipeline;
  const Toolchain& compiler = plan.tools.compiler;
  StageSpec spec;
  scheme_for(plan).apply(plan, {.partial_training = pipeline.partial_training}, spec, "${profile}");
  Flags profile;
  if (!spec.counter_profile.empty())
    profile = profile_use_flags(compiler, spec.counter_profile, "${build}");
  if (!spec.counter_profile.empty() && compiler.is_clang())
    profile.add({.compile = {"-mllvm", strip_all_folders},
                 .lto_link = {std::string("-Wl,-plugin-opt=") + strip_all_folders}});
  profile.add(spec.flags);

  const CmakeSettings own = settings_for(pipeline, StageKind::Optimized);
  Flags others{.compile = own.cflags, .link = own.ldflags};
  others.add(lto_flags(compiler, pipeline.lto, ""));
  std::erase(others.link, "-Wl,--thinlto-cache-dir=");
  if (pipeline.lto == LtoMode::Thin || pipeline.lto == LtoMode::Full)
    append(others.link, compiler.is_clang() ? profile.lto_link : Strings{"-flto=auto"});
  if (compiler.is_clang())
    others.link.emplace_back("-Qunused-arguments");
  for (Strings* words : {&others.compile, &others.link})
    for (std::string& word : *words)
      word = without_places(word, places);

  Definitions defines = own.defines;
  for (const auto& [name, value] : plan.request.extra_defines)
    defines[name] = value;
  for (auto& [name, value] : defines) {
    value = without_places(value, places);
    value = holds_absolute_path(value) ? "(a path)" : value;
  }
  return {{"lto", to_string(pipeline.lto)},
          {"defines", defines},
          {"profile_options", profile.compile},
          {"compile_options", others.compile},
          {"link_options", others.link},
          {"program_link_options", program_link_options(pipeline)}};
}

Json exported_workloads(const Plan& plan, const ProfilePlaces& places) {
  Json list = Json::array();
  for (const Workload& workload : plan.project->training()) {
    std::string command;
    if (const auto* run = std::get_if<RunWork>(&workload.work))
      command = without_places(shell_join(run->args), places);
    else if (const auto* shell = std::get_if<ShellWork>(&workload.work))
      command = without_places(shell->line, places);
    list.push_back({{"name", workload.name}, {"weight", workload.weight}});
    if (!command.empty() && !holds_absolute_path(command))
      list.back()["command"] = command;
  }
  return list;
}

/// What origin.json says of a profile that did not come with one.
Json new_origin(const Plan& plan, const ProfilePlaces& places, const std::string& revision) {
  const Toolchain& compiler = plan.tools.compiler;
  const bool trains = plan.request.trains_pgo();
  return {
      {"version", origin_version},
      {"revision", trains && !revision.empty() ? Json(revision) : Json()},
      {"compiler", {{"id", compiler.is_clang() ? "Clang" : "GNU"}, {"version", compiler.version}}},
      {"pgo", plan.request.pipeline.pgo},
      {"checkout", places.checkout.lexically_relative(places.source).string()},
      {"workloads", trains ? exported_workloads(plan, places) : Json::array()},
      {"speedup", nullptr}};
}

/// Of the variant that pgo.cmake reproduces; null if it was not timed.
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

std::map<fs::path, std::string> hashes_under(const fs::path& folder) {
  std::map<fs::path, std::string> hashes;
  for (const fs::path& file : files_under(folder))
    if (is_plain_file(file))
      hashes[file.lexically_relative(folder)] = hash_file(file);
  return hashes;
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
  Strings warnings;

  void describe(Inputs& inputs) const {
    inputs.value("--export", folder);
    inputs.digest("what origin.json says", hash_text(to_text(origin)));
    inputs.digest("pgo.cmake", hash_text(embedded_files().at("caches/pgo.cmake")));
    if (!bolt_profile.empty())
      inputs.file(bolt_profile);
  }

  Outcome<> run(StepContext& context) const {
    for (const std::string& warning : warnings)
      context.warn(warning);
    Json written = origin;
    written.emplace("date", todays_date());
    stage_files(written, context);
    if (!changes_only_the_record(written)) {
      write_file(staged / origin_name, to_text(written));
      publish_copy(staged, folder);
    }
    context.out().discard(staged);
    return {.outputs = {folder}};
  }

private:
  void stage_files(Json& written, StepContext& context) const {
    context.out().make_empty(staged);
    if (fs::exists(folder)) // It may hold a README or a .gitattributes too.
      publish_copy(folder, staged);
    for (const char* name : {exported_profile_name, exported_bolt_name})
      context.out().discard(staged / name);
    if (stored.empty())
      written["files"] = write_portable_profile(profile, staged / exported_profile_name, places,
                                                {context, llvm_profdata});
    else
      publish_copy(profile_in(stored), staged / exported_profile_name);
    if (!bolt_profile.empty())
      publish_copy(bolt_profile, staged / exported_bolt_name);
    write_file(staged / "pgo.cmake", embedded_files().at("caches/pgo.cmake"));
  }

  /// A later date or another timing of the same profile is not worth a commit.
  [[nodiscard]] bool changes_only_the_record(Json written) const {
    if (!is_export(folder))
      return false;
    Json old = read_origin(folder);
    if (old["speedup"].is_null() && !written["speedup"].is_null() && stored.empty())
      return false;
    for (const char* key : {"revision", "date", "speedup"})
      written[key] = old[key];
    write_file(staged / origin_name, to_text(written));
    return hashes_under(staged) == hashes_under(folder);
  }
};

Export export_for(const Plan& plan, const Profile& profile, const std::string& revision,
                  const RunReport& report) {
  const Request& request = plan.request;
  Export work{.places = profile_places(request),
              .profile = profile.file,
              .stored = is_export(request.pgo.use_profile) ? request.pgo.use_profile : "",
              .llvm_profdata = plan.tools.profile_reader.value_or(plan.tools.compiler).profdata,
              .staged = plan.layout.work(export_step),
              .folder = request.pgo.export_folder};
  work.origin =
      work.stored.empty() ? new_origin(plan, work.places, revision) : read_origin(work.stored);
  work.origin["settings"] = exported_settings(plan, work.places);

  if (Json speedup = measured_speedup(report); !speedup.is_null())
    work.origin["speedup"] = std::move(speedup);
  if (!work.stored.empty() && fs::exists(work.stored / exported_bolt_name))
    work.bolt_profile = work.stored / exported_bolt_name;
  else if (const fs::path& given = request.bolt.use_profile; !given.empty())
    work.bolt_profile = is_export(given) ? given / exported_bolt_name : given;
  else if (!report.bolt.empty())
    work.bolt_profile = plan.layout.bolt_profile();

  if (report.shipped == baseline_name)
    work.warnings.emplace_back("--export wrote a profile that did not beat the baseline; improve "
                               "the training before you commit it");
  if (request.pipeline.allocator == "huge-pages")
    work.warnings.emplace_back(
        "pgo.cmake cannot give the huge-pages allocator; run the program with "
        "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 for a like effect");
  return work;
}

} // namespace

void plan_export(Plan& plan, const std::optional<Profile>& profile) {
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
  const auto make = [&plan, profile = *profile, revision = git_revision(plan.request.source),
                     reporters = plan.reporters](const Results& results) {
    RunReport report;
    for (const auto& reporter : reporters)
      if (!results.is_dry_run())
        reporter(report, results);
    return export_for(plan, profile, revision, report);
  };
  const StepId done = plan.graph.add(step, make);
  plan.reporters.emplace_back([done, &folder](RunReport& report, const Results& results) {
    if (results.has(done))
      report.exported = folder;
  });
}

} // namespace pgo_build
