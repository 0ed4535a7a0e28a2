#include "pgo_build/pgo/stored.hpp"

#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/report/display.hpp"
#include "pgo_build/support/git.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

std::optional<std::uint64_t> commits_since(const Json& revision, const fs::path& source) {
  const std::string commit =
      revision.is_string() ? replace_all(revision.get<std::string>(), "-dirty", "") : "";
  if (commit.empty() || commit.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  return parse_unsigned(ask_git(source, {"rev-list", "--count", commit + "..HEAD", "--"}));
}

struct AppliedGate {
  std::string flag;
  double least = 0;
  Applied found;

  void describe(Inputs& inputs) const {
    inputs.value(flag, fmt::format("{}", least));
    inputs.value("the share applied", fmt::format("{}", found.applied.value_or(0)));
  }

  Outcome<> run(StepContext& /*context*/) const {
    if (found.applied.value_or(0) >= least)
      return {};
    Strings lost;
    for (const FunctionCount& function : found.lost)
      lost.push_back(
          fmt::format("{} ({})", read_function_name(function.name).name, function.problem));
    const std::string share =
        found.applied ? fmt::format("{:.1f}%", 100 * *found.applied) : "an unknown share";
    throw Error(
        ExitCode::GateFailed,
        fmt::format("{} of the profile applied, and {} asks for {:g}%", share, flag, 100 * least),
        "train again, and store the new profile with --export", lost);
  }
};

void check_export_folder(const Request& request) {
  const fs::path& folder = request.pgo.export_folder;
  const auto refuse_if = [&](bool wrong, const char* cause) {
    if (wrong)
      throw bad_input(fmt::format("--export {} {}", folder.string(), cause),
                      "name a folder for the profile alone, such as pgo in the source folder");
  };
  refuse_if(is_within(request.source, folder) || is_within(request.out, folder),
            "holds the source folder or the out folder");
  refuse_if(is_within(folder, request.out) && folder.parent_path() != request.out,
            "is inside a folder that pgo-build replaces");
  if (is_export(folder))
    read_origin(folder);
  else
    refuse_if(!std::ranges::all_of(files_under(folder), is_unfinished_name),
              "exists, and is not a folder that --export wrote");
  if (!request.dry_run)
    require_writable(folder / origin_name);
}

} // namespace

bool is_export(const fs::path& path) {
  std::error_code unreadable;
  return !path.empty() && fs::exists(path / origin_name, unreadable);
}

fs::path profile_in(const fs::path& path) {
  return is_export(path) ? path / exported_profile_name : path;
}

Json read_origin(const fs::path& folder) {
  const fs::path file = folder / origin_name;
  Json origin = try_parse_json(read_file(file));
  const auto has = [&](const char* key, Json::value_t type) {
    return origin.contains(key) && origin[key].type() == type;
  };
  const bool has_version = has("version", Json::value_t::number_unsigned);
  if (has_version && origin["version"] > origin_version)
    throw bad_input(file.string() + " was written by a newer pgo-build", "upgrade pgo-build");
  if (!has_version || !has("pgo", Json::value_t::string) || !has("files", Json::value_t::object) ||
      !std::ranges::all_of(origin["files"], [](const Json& place) { return place.is_string(); }))
    throw bad_input(file.string() + " is damaged",
                    "restore it, or delete its folder and write that again with --export");
  return origin;
}

ProfilePlaces profile_places(const Request& request) {
  const fs::path top = ask_git(request.source, {"rev-parse", "--show-toplevel"});
  return {request.source, !top.empty() && is_within(request.source, top) ? top : request.source,
          request.out};
}

void check_stored_profile_flags(const Request& request) {
  const PgoOptions& options = request.pgo;
  const std::string& mode = request.pipeline.pgo;
  if (options.retrain_below && options.stored_profile.empty())
    throw bad_input("--retrain-below needs a stored profile", "add --use-profile DIR");
  if (options.min_applied || options.retrain_below) {
    const std::string flag = options.min_applied ? "--min-profile-applied" : "--retrain-below";
    if (!request.uses_pgo() || !scheme_of_mode(mode).counts_blocks)
      throw bad_input(flag + " needs the share of the profile that applied, which --pgo " + mode +
                          " cannot measure",
                      "use --pgo ir or cs, or leave the flag out");
    if (!request.optimized_build)
      throw bad_input(flag + " needs the optimized build", "leave out --no-optimized-build");
  }
  if (options.export_folder.empty())
    return;
  if (!request.uses_pgo() || !scheme_of_mode(mode).can_be_exported)
    throw bad_input("--pgo " + mode + " makes no profile that --export can write",
                    "use --pgo ir, cs or sample");
  check_export_folder(request);
}

void report_stored_profile(Plan& plan) {
  const Request& request = plan.request;
  std::optional<std::uint64_t> age;
  if (is_export(request.pgo.use_profile))
    age = commits_since(read_origin(request.pgo.use_profile)["revision"], request.source);
  plan.reporters.emplace_back([age, &request](RunReport& report, const Results&) {
    report.profile_age_commits = age;
    report.retrained = request.pgo.retrain_below && request.trains_pgo();
  });
}

StepId add_applied_gates(Plan& plan, const Tree& tree, const StepRef<Applied>& audit) {
  StepId last = audit;
  const auto add = [&](const char* suffix, const std::string& flag, double least) {
    StepIds after{audit};
    if (last.name != audit.name)
      after.push_back(last);
    last = plan.graph.add({tree.name + suffix, {}, after}, [=](const Results& results) {
      return AppliedGate{flag, least, results[audit]};
    });
  };
  const PgoOptions& options = plan.request.pgo;
  if (options.retrain_below && !plan.request.trains_pgo()) {
    add(".freshness", "--retrain-below", *options.retrain_below);
    plan.retrain_if_failed.push_back(last);
  }
  if (options.min_applied)
    add(".gate", "--min-profile-applied", *options.min_applied);
  return last;
}

bool has_applied_gate(const Request& request) {
  return request.pgo.min_applied || (request.pgo.retrain_below && !request.trains_pgo());
}

} // namespace pgo_build
