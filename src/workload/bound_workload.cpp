#include "pgo_build/workload/bound_workload.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/workload/files.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

Strings expand_all(const Strings& texts, const Placeholders& values) {
  Strings expanded;
  for (const std::string& text : texts)
    expanded.push_back(expand(text, values));
  return expanded;
}

/// The loader cuts LD_LIBRARY_PATH at every colon, and only then expands $ORIGIN.
Strings loader_path(const Variant& variant) {
  Strings folders;
  for (const fs::path& folder : variant.library_path) {
    if (!contains(folder.string(), ":")) {
      folders.push_back(folder);
      continue;
    }
    for (const auto& [name, target] : variant.built.targets)
      append_new(folders,
                 {"$ORIGIN/" + folder.lexically_relative(target.file.parent_path()).string()});
  }
  return folders;
}

/// Puts `link` in the place of the compilers' install prefix, and returns that prefix.
fs::path name_compilers_through(const fs::path& link, CmakeInvocation& invocation) {
  fs::path compiler;
  for (const char* name : {"CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"}) {
    compiler = invocation.value(name).value_or("");
    invocation.add_flag(name, link / "bin" / compiler.filename());
  }
  return compiler.parent_path().parent_path();
}

} // namespace

std::string title_of(Role role, const Workload& workload) {
  constexpr std::array nouns{"training workload", "benchmark", "check"};
  return fmt::format("{} \"{}\"", nouns.at(static_cast<std::size_t>(role)), workload.name);
}

BoundWorkload bind_workload(const Plan& plan, const std::string& id, Role role,
                            const Workload& workload, Variant variant) {
  plan.project->complete(variant);
  Strings programs = plan.project->products();
  append_new(programs, plan.request.pipeline.helpers);
  std::erase_if(programs, [&](const std::string& name) {
    const auto built = variant.built.targets.find(name);
    return !variant.files.contains(name) ||
           (built != variant.built.targets.end() && built->second.type != TargetKind::Program);
  });
  const fs::path build_folder = plan.build_system().build_folder(variant.tree);
  return {.role = role,
          .workload = workload,
          .variant = std::make_shared<const Variant>(std::move(variant)),
          .system = &plan.build_system(),
          .tool = plan.build_tool(),
          .compiler = plan.tools.compiler,
          .programs = programs,
          .needs_its_prefix = plan.project->traits().runs_from_prefix,
          .source = plan.request.source,
          .build_folder = build_folder,
          .scratch = plan.layout.work(id),
          .build_tree = role == Role::Training ? plan.layout.training_tree()
                                               : plan.layout.work(id) / "build"};
}

Paths stored_paths(const Plan& plan, const Workload& workload) {
  const fs::path tree = plan.layout.tree(training_stage_spec(plan).name);
  const BoundWorkload bound{.workload = workload,
                            .variant = std::make_shared<const Variant>(Variant{.tree = tree}),
                            .source = plan.request.source,
                            .build_folder = plan.build_system().build_folder(tree),
                            .scratch = plan.layout.work(workload.name)};
  Paths paths;
  for (const std::string& path : std::get<ProfileWork>(workload.work).paths)
    paths.push_back(bound.path(path));
  return paths;
}

fs::path BoundWorkload::path(const std::string& text) const {
  return (workload.base / expand(text, placeholders())).lexically_normal();
}

Command BoundWorkload::in_its_setting(Strings args) const {
  Command command{.args = std::move(args),
                  .cwd = workload.cwd.empty() ? scratch : path(workload.cwd),
                  .env = variant->env};
  for (const auto& [name, value] : workload.env)
    command.env[name] = expand(value, placeholders());
  if (!variant->library_path.empty()) {
    const char* name = "LD_LIBRARY_PATH";
    Strings folders = loader_path(*variant);
    append(folders, split(command.env.contains(name) ? command.env[name] : environment(name), ':'));
    command.env[name] = join(folders, ":");
  }
  return command;
}

Command BoundWorkload::service_command(const Strings& args) const {
  Command command = in_its_setting(expand_all(args, placeholders()));
  // "./train.sh" is beside the pipeline file, unless the workload's own folder has one.
  std::string& program = command.args.at(0);
  if (contains(program, "/") && !program.starts_with('<') &&
      (workload.cwd.empty() || !fs::exists(command.cwd / program)))
    program = (workload.base / program).lexically_normal();
  return command;
}

std::vector<WorkloadCommand> BoundWorkload::build_commands(const BuildWork& build) const {
  std::vector<WorkloadCommand> commands;
  const auto add = [&](const Command& plain, bool recorded) {
    Command command = in_its_setting(plain.args);
    command.cwd = plain.cwd;
    command.stdin_file = plain.stdin_file;
    command.env.insert(plain.env.begin(), plain.env.end());
    // A project may find ccache by itself, and a cache hit trains nothing.
    command.env.insert({"CCACHE_DISABLE", "1"});
    commands.push_back({std::move(command), recorded});
  };
  if (!build.source.empty()) {
    CmakeInvocation invocation = variant->compiles_with;
    invocation.source = path(build.source);
    invocation.build = build_tree;
    const bool detour = !variant->probe_prefix.empty();
    const fs::path link = scratch / "toolchain";
    const fs::path trained = detour ? name_compilers_through(link, invocation) : fs::path();
    for (const auto& [key, value] : build.defines)
      invocation.add_flag(key, expand(value, placeholders()));
    if (detour)
      add({.args = {"ln", "-sfn", variant->probe_prefix, link}, .cwd = scratch}, false);
    add(invocation.to_command(), false);
    if (detour)
      add({.args = {"ln", "-sfn", trained, link}, .cwd = scratch}, false);
    add(tool.command(build_tree, build.targets), true);
  }
  if (!build.replay.empty())
    add({.args = {"xargs", "-0", "-r", "-t", "-n1", "-P" + tool.jobs, "sh", "-c"},
         .cwd = scratch,
         .stdin_file = replay_list()},
        true);
  return commands;
}

std::vector<WorkloadCommand> BoundWorkload::commands() const {
  if (const auto* build = std::get_if<BuildWork>(&workload.work))
    return build_commands(*build);
  Command command;
  if (const auto* run = std::get_if<RunWork>(&workload.work)) {
    command = service_command(run->args);
  } else if (const auto* shell = std::get_if<ShellWork>(&workload.work)) {
    command = in_its_setting({"/bin/sh", "-c", expand_for_shell(shell->line, placeholders())});
  } else {
    const Command test =
        system->test(variant->tree,
                     expand_all(std::get<TestWork>(workload.work).args, placeholders()), tool.jobs);
    command = in_its_setting(test.args);
    command.cwd = test.cwd;
    command.env.insert(test.env.begin(), test.env.end());
  }
  if (!workload.stdin_file.empty())
    command.stdin_file = path(workload.stdin_file);
  return {{command}};
}

Demand BoundWorkload::demand() const {
  const WorkloadUses uses = uses_of(workload);
  const bool simple = std::holds_alternative<RunWork>(workload.work) ||
                      std::holds_alternative<ShellWork>(workload.work);
  const bool shares = workload.service || !workload.cwd.empty() || !variant->swaps.empty() ||
                      uses.jobs || uses.tree;
  return simple && !shares ? Demand::OneJob : Demand::WholeMachine;
}

void BoundWorkload::describe(Inputs& inputs) const {
  BoundWorkload at_any_width = *this;
  at_any_width.tool.jobs = "N";
  Commands all;
  for (const WorkloadCommand& step : at_any_width.commands())
    all.push_back(step.command);
  if (workload.service)
    for (const Strings& args :
         {workload.service->run, workload.service->ready, workload.service->stop})
      if (!args.empty())
        all.push_back(at_any_width.service_command(args));
  inputs.commands(all);
  inputs.value("\"expect\"", workload.expect.value_or(""));
  inputs.value("\"timeout\"", fmt::format("{}", workload.timeout_seconds.value_or(0)));
  inputs.value("\"allow_failure\"", workload.allow_failure ? "true" : "false");
  if (workload.exit_codes != Workload().exit_codes)
    inputs.value("\"exit_codes\"", to_line(Json(workload.exit_codes)));
  if (const auto* build = std::get_if<BuildWork>(&workload.work)) {
    Strings replays;
    for (const Replay& replay : build->replay)
      replays.push_back(
          fmt::format("{} {} {}", replay.under, replay.largest, shell_join(replay.flags)));
    inputs.value("\"replay\"", join(replays, "\n"));
  }
  if (is_emulated())
    inputs.value("the emulator", shell_join(compiler.emulator));
  WorkloadFiles(*this, inputs.out()).describe(inputs);
}

} // namespace pgo_build
