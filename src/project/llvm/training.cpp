#include "pgo_build/project/llvm/training.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/project/llvm/backends.hpp"
#include "pgo_build/project/llvm/distribution.hpp"
#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

using Workloads = std::vector<Workload>;

bool trains_bolt_alone(const Workload& workload) { return workload.only == TrainOnly::Bolt; }

bool is_standard(const Workload& workload) { return workload.name == "standard"; }

bool is_stored_work(const Workload& workload) {
  return std::holds_alternative<ProfileWork>(workload.work);
}

bool any_uses(const Workloads& workloads, const std::function<bool(const WorkloadUses&)>& test) {
  return std::ranges::any_of(workloads, test, uses_of);
}

bool has_bolt_flags(const LlvmOptions& options) {
  return !options.bolt_projects.empty() || !options.bolt_targets.empty() ||
         !options.bolt_defines.empty();
}

bool is_for_bolt(const LlvmSetup& setup, const std::string& target) {
  return setup.request.bolt.products.empty() || contains(setup.request.bolt.products, target);
}

bool has_built_in_training(const LlvmSetup& setup) {
  return !setup.options.training.empty() || std::ranges::any_of(setup.pipeline.train, is_standard);
}

Workloads standard_training(const LlvmSetup& setup) {
  return read_pipeline(builtin_document("llvm", setup.request.source), {default_pgo}).train;
}

Workloads full_training(const LlvmSetup& setup) {
  Command tests = BuildTool{setup.request.generator, "${jobs}"}.command(
      {}, {"check-llvm", "check-clang"}, true);
  Definitions defines;
  if (!setup.tree.has_inside("clang"))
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

/// BOLT moves each block that its training never ran out of line, so it must see every kind of
/// compile. All of these are a part of the standard training too.
std::vector<Replay> bolt_compiles(const fs::path& source) {
  std::vector<Replay> compiles{{"llvm/lib/Support/", 40},
                               {"clang/lib/Sema/", 1, {"-fexceptions", "-frtti"}},
                               {"llvm/lib/CodeGen/", 1, {"-flto=thin"}},
                               {"clang/lib/AST/", 2, {"-O0", "-g", "-fexceptions", "-frtti"}},
                               {"llvm/lib/Analysis/", 1, {"-O2", "-g", "-fexceptions", "-frtti"}}};
  if (fs::exists(source / "lib/Support/regcomp.c")) // The regular expressions are in C.
    for (const char* level : {"-O2", "-O0"})
      compiles.push_back({"llvm/lib/Support/reg", 2, {level, "-g"}});
  return compiles;
}

Workload bolt_training(const LlvmSetup& setup) {
  const LlvmOptions& options = setup.options;
  const bool samples = setup.tools.bolt_mode != BoltMode::Instrument;
  BuildWork build{.targets = options.bolt_targets};
  if (!has_bolt_flags(options))
    build.replay = bolt_compiles(setup.request.source);
  // Only a build runs lld. Sampling sees a small part of what runs, so it gets more to see.
  if (has_bolt_flags(options) || samples || lld_is_clang(setup) ||
      contains(setup.request.bolt.products, "lld")) {
    build.source = "${source}";
    std::erase_if(build.replay,
                  [](const Replay& replay) { return replay.under == "llvm/lib/Support/"; });
    if (build.targets.empty())
      build.targets = {samples ? "FileCheck" : "count"};
  }
  Strings projects = options.bolt_projects;
  std::erase(projects, "llvm");
  if (!projects.empty())
    build.defines["LLVM_ENABLE_PROJECTS"] = join(projects, ";");
  for (const auto& [key, value] : options.bolt_defines)
    build.defines[key] = replace_all(value, "${", "$${");
  return {.name = "build", .work = build, .only = TrainOnly::Bolt};
}

/// The backends that no other training reaches. LLVM's tests reach them all.
Strings further_backends(const LlvmSetup& setup) {
  Strings names = setup.options.full_training() ? Strings() : shipped_backends(setup);
  std::erase(names, backend_of(host_triple()));
  return names;
}

/// Code whose counts are all zero is compiled for size.
void add_backend_training(const LlvmSetup& setup, Workloads& workloads) {
  std::string line;
  std::uint64_t backends = 0;
  for (const std::string& backend : further_backends(setup)) {
    const Strings flags = flags_to_reach(backend);
    if (flags.empty())
      continue;
    ++backends;
    for (const char* level : {"-O2", "-O0 -g"})
      line += fmt::format("${{target:clang}} {} {} -w -ffreestanding -c {} -o out || status=1; ",
                          level, shell_join(flags),
                          shell_quote(setup.layout.cache_file("llvm-backend-training.c").string()));
  }
  // A backend takes about a second, and the standard training about 900.
  if (backends > 0)
    workloads.push_back({.name = "backends",
                         .work = ShellWork{"status=0; " + line + "exit $status"},
                         .weight = has_built_in_training(setup) ? 100 / backends : 1,
                         .only = TrainOnly::Pgo,
                         .allow_failure = true});
}

Workload tool_training(const LlvmSetup& setup, const std::string& tool) {
  const auto largest_in = [&](const char* folder) {
    const Paths files = setup.tree.sources(folder);
    const auto found = std::ranges::max_element(
        files, {}, [](const fs::path& file) { return fs::file_size(file); });
    return found == files.end() ? "" : replace_all(shell_quote(found->string()), "${", "$${");
  };
  const std::string clangd = "${target:clangd} --compile-commands-dir=${build} --log=error "
                             "--check-locations=false --check=";
  return {.name = tool,
          .work = ShellWork{tool == "clangd"
                                ? clangd + largest_in("llvm/lib/Analysis") + " && " + clangd +
                                      largest_in("clang/lib/AST")
                                : "${target:clang-tidy} -p ${build} --quiet --config='{Checks: "
                                  "\"-*,bugprone-*,modernize-*,performance-*,readability-*\"}' " +
                                      largest_in("llvm/lib/Analysis") + " > findings"},
          .only = is_for_bolt(setup, tool) ? TrainOnly::Both : TrainOnly::Pgo};
}

enum class Reach : std::uint8_t { No, Perhaps, Yes };

Reach reach_of(const Workload& workload, const std::string& target, const LlvmSetup& setup) {
  if (const auto* build = std::get_if<BuildWork>(&workload.work))
    return target == "clang" || (target == "lld" && !build->source.empty()) ? Reach::Yes
                                                                            : Reach::No;
  const auto* run = std::get_if<RunWork>(&workload.work);
  const auto* shell = std::get_if<ShellWork>(&workload.work);
  if (run == nullptr && shell == nullptr)
    return Reach::Yes;
  std::string text = run != nullptr ? join(run->args, " ") : shell->line;
  const bool simple =
      text.starts_with("${target:") && text.find_first_of(";&|@`(\n") == std::string::npos;
  for (const auto& [name, value] : workload.env)
    text += " " + value;
  const WorkloadUses uses = uses_of(workload);
  if (contains(text, target) || uses.bin || uses.tree ||
      (target == "lld" && contains(text_of(setup.user, "CLANG_DEFAULT_LINKER"), "lld")))
    return Reach::Yes;
  return simple ? Reach::No : Reach::Perhaps;
}

/// The user's workloads that run in a stage's tree.
Workloads workloads_in(const LlvmSetup& setup, StageKind stage) {
  const Pipeline& pipeline = setup.pipeline;
  Workloads workloads;
  for (const Workload& workload : pipeline.train)
    if (stage == StageKind::Instrumented
            ? !trains_bolt_alone(workload)
            : stage == StageKind::Optimized && pipeline.bolt != BoltMode::Off &&
                  workload.only != TrainOnly::Pgo)
      workloads.push_back(workload);
  if (stage != StageKind::Instrumented)
    workloads.insert(workloads.end(), pipeline.benchmark.begin(), pipeline.benchmark.end());
  if (stage == StageKind::Optimized ||
      (stage == StageKind::Baseline && setup.request.measure.ship != ShipRule::Last))
    workloads.insert(workloads.end(), pipeline.check.begin(), pipeline.check.end());
  return workloads;
}

/// All but the built-in workloads for further backends and for BOLT.
Workloads main_training(const LlvmSetup& setup) {
  Workloads workloads = setup.pipeline.train;
  if (!setup.is_toolchain() || setup.options.full_training())
    std::erase_if(workloads, [&](const Workload& workload) {
      return is_standard(workload) &&
             (setup.is_toolchain() || std::holds_alternative<BuildWork>(workload.work));
    });
  if (setup.is_toolchain() && !setup.options.training.empty() &&
      std::ranges::none_of(workloads, is_standard))
    std::ranges::copy(setup.options.full_training() ? full_training(setup)
                                                    : standard_training(setup),
                      std::back_inserter(workloads));
  for (const std::string& tool : extra_clang_tools(setup.pipeline))
    if (!any_uses(workloads,
                  [&](const WorkloadUses& uses) { return contains(uses.targets, tool); }) &&
        std::ranges::none_of(workloads, [&](const Workload& workload) {
          return is_stored_work(workload) || workload.name == tool;
        }))
      workloads.push_back(tool_training(setup, tool));
  return workloads;
}

/// Refuses a target that no workload can run, and returns a warning for each that is in doubt.
Strings check_targets_are_trained(const LlvmSetup& setup, const Workloads& workloads) {
  Strings warnings;
  for (const std::string& target : setup.pipeline.targets) {
    Reach reach = contains(big_libraries(setup), target) ? Reach::Yes : Reach::No;
    for (const Workload& workload : workloads)
      reach = std::max(reach, reach_of(workload, target, setup));
    const std::string fix =
        target == "lld"
            ? "link with -fuse-ld=lld in one, add --training standard, or give --target clang"
            : fmt::format("add one that runs ${{target:{}}}, or only ship it, with "
                          "LLVM_DISTRIBUTION_COMPONENTS",
                          target);
    if (reach == Reach::No)
      throw bad_input(fmt::format("no training workload runs the target \"{}\"", target), fix);
    if (reach == Reach::Perhaps)
      warnings.push_back(fmt::format("no training workload names the target \"{}\", and the merge "
                                     "will fail unless one runs it; {}",
                                     target, fix));
  }
  return warnings;
}

} // namespace

std::vector<Workload> llvm_training(const LlvmSetup& setup) {
  Workloads workloads = main_training(setup);
  if (!setup.is_toolchain())
    return workloads;
  const auto counts = [](const Workload& workload) {
    return !is_stored_work(workload) && !trains_bolt_alone(workload);
  };
  if (std::ranges::any_of(workloads, counts) &&
      std::ranges::count(workloads, "backends", &Workload::name) == 0)
    add_backend_training(setup, workloads);
  const Strings& chosen = setup.request.bolt.products;
  const Strings tools = extra_clang_tools(setup.pipeline);
  const bool only_tools =
      !chosen.empty() &&
      std::ranges::all_of(chosen, [&](const std::string& name) { return contains(tools, name); });
  if (has_bolt_flags(setup.options) ||
      (!only_tools && std::ranges::none_of(workloads, trains_bolt_alone)))
    workloads.push_back(bolt_training(setup));
  return workloads;
}

bool bolt_repeats_pgo_training(const LlvmSetup& setup) {
  return has_built_in_training(setup) && !has_bolt_flags(setup.options) &&
         std::ranges::none_of(setup.pipeline.train, trains_bolt_alone);
}

Strings check_training(const LlvmSetup& setup) {
  if (!setup.is_toolchain() || !setup.request.trains_pgo())
    return {};
  Workloads workloads = main_training(setup);
  std::erase_if(workloads, trains_bolt_alone);
  Strings warnings;
  if (!workloads.empty())
    warnings = check_targets_are_trained(setup, workloads);
  if (!has_built_in_training(setup) && setup.options.has_train_flag)
    warnings.emplace_back(
        "--train replaces the standard training; add --training standard to run both");
  for (const std::string& backend : further_backends(setup))
    if (flags_to_reach(backend).empty())
      warnings.push_back(fmt::format("the {} backend has no built-in training, and is compiled for "
                                     "size unless a workload of yours uses it",
                                     backend));
  return warnings;
}

bool runs_llvm_tests(const LlvmSetup& setup, StageKind stage) {
  Strings targets = settings_for(setup.pipeline, stage).targets;
  const auto is_of_tests = [](const std::string& name) {
    return name.starts_with("check") || contains(to_lower(name), "test");
  };
  if (stage == StageKind::Stage1)
    return std::ranges::any_of(targets, is_of_tests);
  append(targets, setup.pipeline.targets);
  append(targets, setup.pipeline.helpers);
  if (stage == StageKind::Optimized)
    for (const std::string& list : component_lists(setup.user))
      append(targets, list_of(setup.user, list));
  // A workload that knows the build folder may start any of its targets.
  const Workloads workloads = workloads_in(setup, stage);
  return std::ranges::any_of(targets, is_of_tests) || any_uses(workloads, &WorkloadUses::tree) ||
         (stage == StageKind::Instrumented && setup.options.full_training());
}

bool uses_bin_of(const LlvmSetup& setup, StageKind stage) {
  return any_uses(workloads_in(setup, stage), &WorkloadUses::bin);
}

} // namespace pgo_build
