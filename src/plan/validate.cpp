#include "pgo_build/plan/validate.hpp"

#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/plan/layout.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/json.hpp"
#include "pgo_build/support/runner.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

void require_existing(const fs::path& path, const std::string& what) {
  if (!path.empty() && !fs::exists(path))
    throw bad_input(fmt::format("{} {} does not exist", what, path.string()), "correct the path");
}

/// The paths of a workload that are known before anything is built, each with its key.
std::vector<std::pair<fs::path, std::string>> known_paths(const Workload& workload,
                                                          const Request& request) {
  std::vector<std::pair<fs::path, std::string>> paths;
  const auto add = [&](const std::string& text, const char* key) {
    const std::string rest = replace_all(replace_all(text, "$${", ""), "${source}", "");
    if (!text.empty() && !contains(rest, "${"))
      paths.emplace_back(
          (workload.base / expand(text, {.source = request.source})).lexically_normal(), key);
  };
  add(workload.cwd, "cwd");
  add(workload.stdin_file, "stdin");
  for (const std::string& input : workload.inputs)
    add(input, "inputs");
  if (const auto* stored = std::get_if<ProfileWork>(&workload.work))
    for (const std::string& path : stored->paths)
      add(path, "profile");
  if (const auto* build = std::get_if<BuildWork>(&workload.work))
    add(build->source, "source");
  return paths;
}

/// The first word of a shell line if it can only be a command's name; else empty.
std::string first_command(const std::string& line, const Request& request) {
  const std::string word = replace_all(line.substr(0, line.find(' ')), "${source}", "/");
  const bool is_name = word.find_first_of("\"'\\$`=<>|&;(){}[*?~#!\t\n") == std::string::npos &&
                       !contains(line, "()");
  return is_name ? expand(line.substr(0, line.find(' ')), {.source = request.source}) : "";
}

/// A program that is missing would otherwise show only once everything before it is built.
void validate_programs(const Workload& workload, const Request& request) {
  const auto require = [&](const std::string& name, bool for_shell) {
    fs::path cwd = workload.base;
    for (const auto& [path, key] : known_paths(workload, request))
      cwd = key == "cwd" ? path : cwd;
    const bool is_path = contains(name, "/");
    const bool may_be_made = is_path
                                 ? is_within(real_path(cwd / name), request.out) ||
                                       contains(replace_all(workload.cwd, "${source}", ""), "${")
                                 : workload.env.contains("PATH");
    if (name.empty() || may_be_made ||
        !find_program(is_path ? (cwd / name).string() : name).empty() ||
        (is_path && !find_program(workload.base / name).empty()) ||
        (for_shell && !is_path &&
         capture({.args = {"/bin/sh", "-c", "command -v \"$0\"", name}}).status.ok()))
      return;
    throw bad_input(fmt::format("workload \"{}\" cannot run {}: there is no such executable file",
                                workload.name, name),
                    "install it, or correct its name and permissions");
  };
  const auto require_first = [&](const Strings& args) {
    if (!args.empty() && !contains(replace_all(args[0], "${source}", ""), "${"))
      require(expand(args[0], {.source = request.source}), false);
  };
  if (const auto* run = std::get_if<RunWork>(&workload.work))
    require_first(run->args);
  if (const auto* shell = std::get_if<ShellWork>(&workload.work))
    require(first_command(shell->line, request), true);
  if (const auto& service = workload.service)
    for (const Strings& args : {service->run, service->ready, service->stop})
      require_first(args);
}

void validate_targets_named(const Workload& workload, const Strings& built) {
  for (const std::string& name : uses_of(workload).targets) {
    if (!contains(built, name))
      throw bad_input(fmt::format(R"(workload "{}" uses ${{target:{}}}, which is not among the )"
                                  "targets or the helpers",
                                  workload.name, name),
                      fmt::format(R"(did you mean "{}"? Or list it in "helpers", or with --helper)",
                                  nearest(name, built)));
  }
}

void validate_workloads(const Request& request) {
  const Pipeline& pipeline = request.pipeline;
  Strings built = pipeline.targets;
  append(built, pipeline.helpers);
  for (const auto& [stage, settings] : pipeline.stages)
    append(built, settings.targets);
  const bool trains_bolt = pipeline.bolt != BoltMode::Off && request.bolt.use_profile.empty();
  for (const std::vector<Workload>* list :
       {&pipeline.train, &pipeline.benchmark, &pipeline.check}) {
    for (const Workload& workload : *list) {
      validate_targets_named(workload, built);
      if (list == &pipeline.train && !request.trains_pgo() && !trains_bolt)
        continue;
      for (const auto& [path, key] : known_paths(workload, request))
        require_existing(path, fmt::format(R"(in workload "{}", the "{}")", workload.name, key));
      const bool runs = list == &pipeline.train ? workload.only != TrainOnly::Bolt || trains_bolt
                                                : request.optimized_build;
      if (runs && !workload.allow_failure && !request.dry_run)
        validate_programs(workload, request);
    }
  }
}

void validate_flags(const Request& request) {
  const Pipeline& pipeline = request.pipeline;
  const auto refuse_if = [](bool wrong, const char* cause, const char* fix) {
    if (wrong)
      throw bad_input(cause, fix);
  };
  const char* add_benchmark = "add --benchmark CMD, or \"benchmark\" to the pipeline file";
  refuse_if(request.measure.min_speedup && pipeline.benchmark.empty(),
            "--min-speedup needs a benchmark", add_benchmark);
  refuse_if(request.measure.ship == ShipRule::Best && pipeline.benchmark.empty(),
            "--ship best needs a benchmark", add_benchmark);
  refuse_if(!request.uses_pgo() && !request.pgo.use_profile.empty(),
            "--use-profile contradicts --pgo none", "leave one of them out");
  refuse_if(!request.uses_pgo() && !request.optimized_build,
            "--no-optimized-build with --pgo none leaves nothing to do", "leave one of them out");
  refuse_if(pipeline.bolt == BoltMode::Off && !request.bolt.use_profile.empty(),
            "--use-bolt-profile contradicts --bolt off", "leave one of them out");
  refuse_if(!request.optimized_build &&
                (!request.ship.package.empty() || request.measure.min_speedup),
            "--no-optimized-build leaves nothing to package or to measure", "leave it out");
}

void validate_output(const fs::path& output, const Request& request) {
  if (output.empty())
    return;
  const Paths held = fs::is_directory(output) ? files_under(output) : Paths();
  const auto is_gcc_profile = [](const fs::path& file) { return file.extension() == ".gcda"; };
  if (fs::is_directory(output) && (held.empty() || !std::ranges::all_of(held, is_gcc_profile)))
    throw bad_input(output.string() + " is a folder", "give the name of the file to write");
  if (is_within(output, Layout{request.out}.final_folder()))
    throw bad_input(output.string() + " is inside final/", "write it elsewhere");
  for (const fs::path& input : inputs_of(request))
    if (is_within(real_path(input), output))
      throw bad_input("this run would replace " + output.string() + ", which it also reads",
                      "write the output elsewhere, or read a copy");
  if (!request.dry_run)
    require_writable(output);
}

void validate_folders(const Request& request) {
  require_existing(request.pgo.use_profile, "--use-profile");
  require_existing(request.bolt.use_profile, "--use-bolt-profile");
  if (!request.bolt.use_profile.empty() && !fs::is_directory(request.bolt.use_profile))
    throw bad_input("--use-bolt-profile " + request.bolt.use_profile.string() + " is not a folder",
                    "give it the bolt_profile/ folder of an earlier run");
  if (request.trains_pgo())
    validate_output(request.pgo.profile_output, request);
  validate_output(request.ship.package, request);
  if (request.dry_run)
    return;
  if (!request.cache_dir.empty())
    require_writable(request.cache_dir / "entry");
  const TemporaryFolder as_compilers_need_one;
}

} // namespace

void validate(const Request& request) {
  for (const std::string folder : {request.source, request.out})
    if (parse_json(to_text(Json(folder))) != folder)
      throw bad_input("the path " + folder + " is not UTF-8, which the saved state must be",
                      "rename that folder");
  validate_flags(request);
  validate_folders(request);
  validate_workloads(request);
}

Paths inputs_of(const Request& request) {
  const Pipeline& pipeline = request.pipeline;
  Paths inputs = pipeline.settings.caches;
  inputs.insert(inputs.end(), {request.source, request.pipeline_file, request.pgo.use_profile,
                               request.bolt.use_profile, pipeline.toolchain, pipeline.sysroot});
  for (const std::vector<Workload>* list : {&pipeline.train, &pipeline.benchmark, &pipeline.check})
    for (const Workload& workload : *list)
      for (const auto& [path, key] : known_paths(workload, request))
        inputs.push_back(path);
  std::erase(inputs, fs::path());
  return inputs;
}

} // namespace pgo_build
