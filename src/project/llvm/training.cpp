#include "pgo_build/project/llvm/training.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/project/llvm/tree.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::vector<Workload> full_training(const Request& request) {
  Command tests =
      BuildTool{request.generator, "${jobs}"}.command({}, {"check-llvm", "check-clang"}, true);
  Definitions defines;
  if (!LlvmTree(request.source).has_inside("clang"))
    defines["LLVM_ENABLE_PROJECTS"] = "clang;lld";
  return {{.name = "tests",
           .work = RunWork{tests.args},
           .cwd = "${build}",
           .only = TrainOnly::Pgo,
           .allow_failure = true},
          {.name = "all",
           .work = BuildWork{.source = "${source}", .targets = {"all"}, .defines = defines},
           .only = TrainOnly::Pgo}};
}

bool has_bolt_flags(const LlvmOptions& options) {
  return !options.bolt_projects.empty() || !options.bolt_targets.empty() ||
         !options.bolt_defines.empty();
}

Workload bolt_training(const LlvmOptions& options, const Tools& tools) {
  BuildWork build{.source = "${source}", .targets = options.bolt_targets};
  // Sampling sees a small part of what runs, so it gets more to see.
  if (build.targets.empty())
    build.targets = {tools.bolt_mode == BoltMode::Instrument ? "count" : "FileCheck"};
  Strings projects = options.bolt_projects;
  std::erase(projects, "llvm");
  if (!projects.empty())
    build.defines["LLVM_ENABLE_PROJECTS"] = join(projects, ";");
  for (const auto& [key, value] : options.bolt_defines)
    build.defines[key] = replace_all(value, "${", "$${");
  return {.name = "build", .work = build, .only = TrainOnly::Bolt};
}

bool trains_bolt_alone(const Workload& workload) { return workload.only == TrainOnly::Bolt; }

bool is_standard(const Workload& workload) { return workload.name == "standard"; }

} // namespace

std::vector<Workload> llvm_training(const Request& request, const Tools& tools,
                                    const LlvmOptions& options) {
  std::vector<Workload> workloads = request.pipeline.train;
  if (options.full_training) {
    std::erase_if(workloads, is_standard);
    std::ranges::copy(full_training(request), std::back_inserter(workloads));
  }
  if (has_bolt_flags(options) || std::ranges::none_of(workloads, trains_bolt_alone))
    workloads.push_back(bolt_training(options, tools));
  return workloads;
}

bool bolt_repeats_pgo_training(const Request& request, const LlvmOptions& options) {
  const std::vector<Workload>& train = request.pipeline.train;
  return (options.full_training || std::ranges::any_of(train, is_standard)) &&
         !has_bolt_flags(options) && std::ranges::none_of(train, trains_bolt_alone);
}

} // namespace pgo_build
