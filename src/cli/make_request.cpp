#include "pgo_build/cli/make_request.hpp"

#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/stages/llvm_tree.hpp"
#include "pgo_build/support/machine.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/bolt.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

struct Choice {
  Pipeline pipeline;
  fs::path folder; ///< The project, as the user named it.
};

fs::path named_folder(const BuildArguments& given) {
  return given.llvm_dir.empty() ? given.source_dir : given.llvm_dir;
}

Choice from_file(const fs::path& file, const fs::path& override) {
  Choice choice{read_pipeline(file), real_path(fs::absolute(file).parent_path())};
  if (!override.empty())
    choice.folder = real_path(override);
  else if (choice.pipeline.source)
    choice.folder = real_path(*choice.pipeline.source);
  else if (choice.pipeline.kind == ProjectKind::Llvm && LlvmTree::find(choice.folder).empty())
    choice.folder = fs::current_path();
  return choice;
}

Choice choose_pipeline(const BuildArguments& given) {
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
  if (!given.targets.empty() && !given.train.empty())
    return {{}, folder};
  if (fs::exists(folder / "pgo-build.json"))
    return from_file(folder / "pgo-build.json", {});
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

fs::path source_of(const Choice& choice) {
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

std::vector<Workload> shell_workloads(const Strings& lines) {
  std::vector<Workload> workloads;
  for (const std::string& line : lines)
    workloads.push_back({.name = fmt::format("workload-{}", workloads.size() + 1),
                         .work = ShellWork{line},
                         .base = fs::current_path(),
                         .cwd = "."});
  return workloads;
}

void override_pipeline(Pipeline& pipeline, const BuildArguments& given) {
  for (const Strings* names : {&given.targets, &given.helpers})
    for (const std::string& name : *names)
      if (name.starts_with('-'))
        throw bad_input("\"" + name + "\" is not the name of a target", "give --target a name");
  if (!given.targets.empty()) {
    pipeline.targets.clear();
    append_new(pipeline.targets, given.targets);
    // LLVM's distribution is a whole toolchain, which is no longer the product.
    if (pipeline.kind == ProjectKind::Llvm && !contains(pipeline.targets, "clang"))
      pipeline.install.reset();
  }
  append_new(pipeline.helpers, given.helpers);
  if (!given.train.empty())
    pipeline.train = shell_workloads(given.train);
  if (!given.benchmark.empty())
    pipeline.benchmark = shell_workloads(given.benchmark);
  if (!given.pgo.empty())
    pipeline.pgo = parse_pgo_mode(given.pgo);
  if (!given.lto.empty())
    pipeline.lto = parse_lto_mode(given.lto);
  if (!given.bolt.empty())
    pipeline.bolt = parse_bolt_mode(given.bolt);
  pipeline.bolt_args = override_options(pipeline.bolt_args, given.bolt_args);
  pipeline.bolt_instrument_args =
      override_options(pipeline.bolt_instrument_args, given.bolt_instrument_args);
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

/// Stored profiles say which modes they are for, unless a flag does.
void infer_modes(Request& request, const BuildArguments& given) {
  Pipeline& pipeline = request.pipeline;
  if (given.pgo.empty() && !request.use_profile.empty()) {
    const std::string kind =
        fs::is_regular_file(request.use_profile) ? profile_kind(request.use_profile) : "";
    pipeline.pgo = kind == "sample" || kind == "contextual" ? parse_pgo_mode(kind) : PgoMode::Ir;
  }
  if (given.bolt.empty() && !request.use_bolt_profile.empty() && pipeline.bolt == BoltMode::Off)
    pipeline.bolt = BoltMode::Instrument;
  if (pipeline.pgo == PgoMode::Contextual && pipeline.lto == LtoMode::Project)
    pipeline.lto = LtoMode::Thin;
}

void refuse_llvm_flags(const BuildArguments& given) {
  const std::map<std::string, bool> used{{"--stage1-dir", !given.request.stage1_dir.empty()},
                                         {"--training", !given.training.empty()},
                                         {"--bolt-projects", !given.request.bolt_projects.empty()},
                                         {"--bolt-targets", !given.request.bolt_targets.empty()},
                                         {"--bolt-cmake-arg", !given.bolt_cmake_args.empty()}};
  for (const auto& [flag, is_used] : used)
    if (is_used)
      throw bad_input(flag + " is only for LLVM, and this is a plain CMake project",
                      "leave it out; --compiler chooses the compiler");
}

Strings list_items(const Strings& lists) {
  return split(replace_all(replace_all(join(lists, ";"), ",", ";"), " ", ";"), ';');
}

} // namespace

Definitions parse_definitions(const Strings& arguments, const std::string& flag) {
  Definitions definitions;
  for (const std::string& argument : arguments) {
    const std::string text = argument.substr(argument.starts_with("-D") ? 2 : 0);
    const std::size_t equals = text.find('=');
    const std::string key = text.substr(0, equals);
    if (variable_name(key).empty() || key.starts_with('-'))
      throw bad_input(fmt::format("{} {} is not a definition", flag, argument),
                      "write NAME=VALUE or -DNAME=VALUE; pgo-build chooses CMake's other options");
    std::erase_if(definitions,
                  [&](const auto& old) { return variable_name(old.first) == variable_name(key); });
    definitions[key] = equals == std::string::npos ? "" : text.substr(equals + 1);
  }
  return definitions;
}

fs::path out_folder_of(const BuildArguments& given) {
  return real_path(given.request.out.empty() ? named_folder(given) / "out" : given.request.out);
}

Request make_request(const BuildArguments& given) {
  Choice choice = choose_pipeline(given);
  Request request = given.request;
  request.source = source_of(choice);
  request.pipeline = std::move(choice.pipeline);
  if (request.out.empty())
    request.out = choice.folder / "out";
  for (fs::path* path : {&request.out, &request.profile_output, &request.use_profile,
                         &request.use_bolt_profile, &request.package, &request.stage1_dir})
    if (!path->empty())
      *path = real_path(*path);
  if (request.pipeline.kind != ProjectKind::Llvm)
    refuse_llvm_flags(given);
  expand_source(request.pipeline.cmake, request.source);
  for (auto& [stage, settings] : request.pipeline.stages)
    expand_source(settings, request.source);
  override_pipeline(request.pipeline, given);
  infer_modes(request, given);

  request.extra_defines = parse_definitions(given.cmake_extra_args, "--cmake-extra-arg");
  request.bolt_defines = parse_definitions(given.bolt_cmake_args, "--bolt-cmake-arg");
  request.bolt_projects = list_items(request.bolt_projects);
  request.bolt_targets = list_items(request.bolt_targets);
  request.generator =
      given.use_make || find_program("ninja").empty() ? Generator::Make : Generator::Ninja;
  request.jobs = request.jobs_given ? request.jobs : usable_cores();
  request.dry_run = request.dry_run || given.graph;
  request.launcher =
      find_program(given.launcher).empty() ? shell_split(given.launcher) : Strings{given.launcher};
  request.full_training = given.training == "full";
  request.ship_best = given.ship == "best";
  return request;
}

} // namespace pgo_build
