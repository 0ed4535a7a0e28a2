#include "pgo_build/actions/package.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/stages/layout.hpp"
#include "pgo_build/stages/tools.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

void require_existing(const fs::path& path, const std::string& what) {
  if (!path.empty() && !fs::exists(path))
    throw bad_input(fmt::format("{} {} does not exist", what, path.string()), "correct the path");
}

/// Checks the paths that are known before anything is built.
void validate_paths(const Workload& workload, const Request& request) {
  const auto require = [&](const std::string& text, const char* key) {
    const std::string rest = replace_all(replace_all(text, "$${", ""), "${source}", "");
    if (!text.empty() && !contains(rest, "${"))
      require_existing(
          (workload.base / expand(text, {.source = request.source})).lexically_normal(),
          fmt::format(R"(in workload "{}", the "{}")", workload.name, key));
  };
  require(workload.cwd, "cwd");
  require(workload.stdin_file, "stdin");
  for (const std::string& input : workload.inputs)
    require(input, "inputs");
  if (const auto* stored = std::get_if<ProfileWork>(&workload.work))
    for (const std::string& path : stored->paths)
      require(path, "profile");
  if (const auto* build = std::get_if<BuildWork>(&workload.work))
    require(build->source, "source");
}

void validate_targets_named(const Workload& workload, const Strings& built) {
  for (const std::string& placeholder : placeholders_in(workload)) {
    constexpr std::string_view start = "target:";
    const std::string name = placeholder.substr(std::min(start.size(), placeholder.size()));
    if (placeholder.starts_with(start) && !contains(built, name))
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
  const bool trains_bolt = pipeline.bolt != BoltMode::Off && request.use_bolt_profile.empty();
  for (const std::vector<Workload>* list :
       {&pipeline.train, &pipeline.benchmark, &pipeline.check}) {
    for (const Workload& workload : *list) {
      validate_targets_named(workload, built);
      if (list != &pipeline.train || request.trains_pgo() || trains_bolt)
        validate_paths(workload, request);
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
  refuse_if(request.min_speedup && pipeline.benchmark.empty(), "--min-speedup needs a benchmark",
            add_benchmark);
  refuse_if(request.ship_best && pipeline.benchmark.empty(), "--ship best needs a benchmark",
            add_benchmark);
  refuse_if(pipeline.pgo == PgoMode::None && !request.use_profile.empty(),
            "--use-profile contradicts --pgo none", "leave one of them out");
  refuse_if(pipeline.pgo == PgoMode::None && !request.optimized_build,
            "--no-optimized-build with --pgo none leaves nothing to do", "leave one of them out");
  refuse_if(pipeline.bolt == BoltMode::Off && !request.use_bolt_profile.empty(),
            "--use-bolt-profile contradicts --bolt off", "leave one of them out");
  refuse_if(!request.optimized_build && (!request.package.empty() || request.min_speedup),
            "--no-optimized-build leaves nothing to package or to measure", "leave it out");
  refuse_if(pipeline.pgo == PgoMode::Contextual && request.trains_pgo() &&
                pipeline.contextual_roots.empty(),
            "--pgo contextual needs the functions at which contexts start",
            R"(name them in the pipeline file, as in "contextual_roots": ["serve"])");
  refuse_if(pipeline.pgo == PgoMode::Contextual &&
                (pipeline.lto == LtoMode::Off || pipeline.lto == LtoMode::Full),
            "--pgo contextual works only with ThinLTO", "use --lto=thin");
  if (!request.package.empty())
    compression_args(request.package);
}

void validate_folders(const Request& request) {
  // LLVM's own CMake code puts paths into flags with no quoting that survives these.
  const char* also = request.pipeline.kind == ProjectKind::Llvm ? "$`'" : "";
  require_cmake_path(request.source, "source folder", request.generator);
  require_cmake_path(request.out, "out folder", request.generator, also);
  require_existing(request.use_profile, "--use-profile");
  require_existing(request.use_bolt_profile, "--use-bolt-profile");
  if (!request.use_bolt_profile.empty() && !fs::is_directory(request.use_bolt_profile))
    throw bad_input("--use-bolt-profile " + request.use_bolt_profile.string() + " is not a folder",
                    "give it the bolt_profile/ folder of an earlier run");
  for (const fs::path& output : {request.profile_output, request.package}) {
    const Paths held = fs::is_directory(output) ? files_under(output) : Paths();
    const auto is_gcc_profile = [](const fs::path& file) { return file.extension() == ".gcda"; };
    if (fs::is_directory(output) && (held.empty() || !std::ranges::all_of(held, is_gcc_profile)))
      throw bad_input(output.string() + " is a folder", "give the name of the file to write");
    if (is_within(output, Layout{request.out}.final_folder()))
      throw bad_input(output.string() + " is inside final/", "write it elsewhere");
  }
  for (const char* name : {"instrumented", "instrumentation_run", "optimized", "final"})
    if (is_within(request.stage1_dir, request.out / name) ||
        is_within(request.source, request.out / name))
      throw bad_input(fmt::format("this run writes {}, which holds its source or its --stage1-dir",
                                  (request.out / name).string()),
                      "choose another --out-dir");
}

} // namespace

void validate(const Request& request) {
  validate_flags(request);
  validate_folders(request);
  validate_workloads(request);
}

} // namespace pgo_build
