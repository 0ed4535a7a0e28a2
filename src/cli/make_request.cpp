#include "pgo_build/cli/make_request.hpp"

#include "pgo_build/measure/measurement.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/project/llvm/benchmarks.hpp"
#include "pgo_build/project/llvm/llvm_project.hpp"
#include "pgo_build/project/llvm/tree.hpp"
#include "pgo_build/support/machine.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

struct ChosenPipeline {
  Pipeline pipeline;
  fs::path folder; ///< The project, as the user named it.
  fs::path file;   ///< Empty unless the pipeline is from one.
};

fs::path named_folder(const BuildArguments& given) {
  return given.llvm_dir.empty() ? given.source_dir : given.llvm_dir;
}

ChosenPipeline from_file(const fs::path& file, const fs::path& override) {
  ChosenPipeline choice{read_pipeline(file, pgo_mode_names()),
                        real_path(fs::absolute(file).parent_path()), real_path(file)};
  if (!override.empty())
    choice.folder = real_path(override);
  else if (choice.pipeline.source)
    choice.folder = real_path(*choice.pipeline.source);
  else if (choice.pipeline.kind == ProjectKind::Llvm && LlvmTree::find(choice.folder).empty())
    choice.folder = fs::current_path();
  return choice;
}

ChosenPipeline choose_pipeline(const BuildArguments& given) {
  if (!given.llvm_dir.empty() && !given.source_dir.empty())
    throw bad_input("--llvm-dir and --source-dir both name the source", "give only one of them");
  const fs::path folder = real_path(named_folder(given).empty() ? "." : named_folder(given));
  if (!fs::is_directory(folder))
    throw bad_input("the source folder " + folder.string() + " does not exist",
                    "correct --source-dir or --llvm-dir");
  if (contains(builtin_pipeline_names(), given.pipeline) && !fs::is_regular_file(given.pipeline))
    return {builtin_pipeline(given.pipeline, folder), folder};
  if (!given.pipeline.empty() && !fs::exists(given.pipeline))
    throw bad_input("the pipeline " + given.pipeline + " does not exist",
                    "name a file, or one of: " + join(builtin_pipeline_names(), ", "));
  if (!given.pipeline.empty())
    return from_file(given.pipeline, named_folder(given));
  if (!given.llvm_dir.empty())
    return {builtin_pipeline("llvm", folder), folder};
  if (fs::exists(folder / "pgo-build.json"))
    return from_file(folder / "pgo-build.json", {});
  if (!given.targets.empty() && !given.train.empty())
    return {{}, folder};
  if (!LlvmTree::find(folder).empty())
    return {builtin_pipeline("llvm", folder), folder};
  if (!given.targets.empty())
    return {{}, folder};
  throw bad_input(
      "nothing says what to build in " + folder.string(), "use one of these ways",
      {"pgo-build --target app --train '${target:app} ARGS'   any CMake project",
       "pgo-build init                                        writes pgo-build.json",
       "pgo-build --pipeline FILE                             a pipeline file elsewhere",
       "pgo-build --llvm-dir DIR                              an LLVM checkout"});
}

fs::path source_of(const ChosenPipeline& choice) {
  if (choice.pipeline.kind == ProjectKind::Llvm) {
    fs::path llvm = LlvmTree::find(choice.folder);
    if (llvm.empty())
      throw bad_input(
          choice.folder.string() + " is not an LLVM checkout",
          "give --llvm-dir the monorepo's root, or its llvm/ folder",
          {"it lacks include/llvm or cmake/modules/AddLLVM.cmake, and so does its llvm/"});
    return llvm;
  }
  if (!fs::exists(choice.folder / "CMakeLists.txt"))
    throw bad_input(choice.folder.string() + " has no CMakeLists.txt",
                    "correct --source-dir, or \"source\" in the pipeline file");
  return choice.folder;
}

std::vector<Workload> shell_workloads(const Strings& lines, const Strings& inputs) {
  std::vector<Workload> workloads;
  for (const std::string& line : lines)
    workloads.push_back({.name = fmt::format("workload-{}", workloads.size() + 1),
                         .work = ShellWork{line},
                         .base = fs::current_path(),
                         .cwd = ".",
                         .inputs = inputs});
  return workloads;
}

void override_pipeline(Pipeline& pipeline, const BuildArguments& given) {
  if (!given.targets.empty()) {
    pipeline.targets.clear();
    append_new(pipeline.targets, given.targets);
    if (pipeline.kind == ProjectKind::Llvm)
      fit_install_to_targets(pipeline);
  }
  if (!given.inputs.empty() && given.train.empty() && given.benchmark.empty())
    throw bad_input("--input is for the workloads of --train and --benchmark, and there are none",
                    "in a pipeline file, give a workload \"inputs\"");
  Strings inputs;
  for (const std::string& input : given.inputs)
    inputs.push_back(replace_all(input, "${", "$${"));
  if (!given.train.empty())
    pipeline.train = shell_workloads(given.train, inputs);
  if (!given.benchmark.empty())
    pipeline.benchmark = shell_workloads(given.benchmark, inputs);
  // Stored profiles say which modes they are for, unless a flag does.
  if (!given.request.pgo.use_profile.empty())
    pipeline.pgo = pgo_mode_for(given.request.pgo.use_profile);
  if (!given.request.bolt.use_profile.empty() && pipeline.bolt == BoltMode::Off)
    pipeline.bolt = BoltMode::Instrument;
  for (const auto& change : given.overrides)
    change(pipeline);
  // A compiler's training is broad, and its size counts.
  if (!contains(pipeline.stated, "partial_training"))
    pipeline.partial_training = pipeline.kind != ProjectKind::Llvm;
  if (pipeline.lto == LtoMode::Project)
    pipeline.lto = default_lto_of(pipeline.pgo);
  for (const Strings* names : {&pipeline.targets, &pipeline.helpers, &pipeline.check_targets})
    for (const std::string& name : *names)
      if (name.starts_with('-'))
        throw bad_input("\"" + name + "\" is not the name of a target", "give --target a name");
}

void expand_source(CmakeSettings& settings, const fs::path& source) {
  const auto expand = [&](std::string& text) {
    text = replace_all(text, "${source}", source.string());
  };
  std::ranges::for_each(settings.cflags, expand);
  std::ranges::for_each(settings.ldflags, expand);
  for (auto& [key, value] : settings.defines)
    expand(value);
}

} // namespace

fs::path out_folder_of(const BuildArguments& given) {
  return real_path(given.request.out.empty() ? named_folder(given) / "out" : given.request.out);
}

Request make_request(const BuildArguments& given) {
  ChosenPipeline choice = choose_pipeline(given);
  Request request = given.request;
  request.source = source_of(choice);
  request.pipeline = std::move(choice.pipeline);
  request.pipeline_file = choice.file;
  if (request.out.empty())
    request.out = real_path(choice.folder / "out");
  if (request.pipeline.kind != ProjectKind::Llvm && !given.llvm_flag.empty())
    throw bad_input(given.llvm_flag + " is only for LLVM, and this is a plain CMake project",
                    "leave it out; --compiler chooses the compiler");
  expand_source(request.pipeline.cmake, request.source);
  for (auto& [stage, settings] : request.pipeline.stages)
    expand_source(settings, request.source);
  override_pipeline(request.pipeline, given);
  if (request.measure.off && (request.measure.times_training || !given.benchmark.empty()))
    throw bad_input("--no-benchmark contradicts --measure and --benchmark",
                    "leave one of them out");
  if (request.measure.off)
    request.pipeline.benchmark.clear();
  apply_measure_flag(request);
  if (request.pipeline.kind == ProjectKind::Llvm)
    time_against_stage1(request);
  if (request.project.compiler.empty())
    request.project.compiler = request.pipeline.compiler;
  if (find_program("ninja").empty())
    request.generator = Generator::Make;
  request.jobs = request.jobs_given ? request.jobs : usable_cores();
  request.dry_run = request.dry_run || given.graph;
  return request;
}

} // namespace pgo_build
