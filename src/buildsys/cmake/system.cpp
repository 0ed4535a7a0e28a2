#include "pgo_build/buildsys/cmake/system.hpp"

#include "pgo_build/build/swap.hpp"
#include "pgo_build/buildsys/cmake/fetched.hpp"
#include "pgo_build/buildsys/cmake/plain.hpp"
#include "pgo_build/buildsys/cmake/prefix_alias.hpp"
#include "pgo_build/buildsys/cmake/target_flags.hpp"
#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/quote.hpp"

namespace pgo_build {
namespace {

/// Where the rules put the files. With CMAKE_STAGING_PREFIX, that is not where they will live.
fs::path staging_prefix(const fs::path& tree, const fs::path& configured) {
  constexpr std::string_view start = "  set(CMAKE_INSTALL_PREFIX \"";
  const fs::path script = tree / "cmake_install.cmake";
  for (const std::string& line : split(fs::exists(script) ? read_head(script, 16384) : "", '\n'))
    if (line.starts_with(start) && line.ends_with("\")") && line[start.size()] == '/')
      return line.substr(start.size(), line.size() - start.size() - 2);
  return configured;
}

} // namespace

SourceFolder source_folder_of(const Plan& plan) {
  const fs::path above = plan.request.source.parent_path();
  const bool is_monorepo = plan.project->traits().is_llvm && fs::exists(above / "cmake/Modules");
  return source_folder_at(is_monorepo ? above : plan.request.source, plan.request);
}

Strings CmakeSystem::before_run(const Plan& plan) const { return follow_fetched_branches(plan); }

bool CmakeSystem::build_aside(const Plan& plan, const StageSpec& spec, const fs::path& tree,
                              const RunOptions& options, StepContext& context) const {
  CmakeInvocation aside = invocation(spec, Results());
  aside.build = tree;
  fs::create_directories(tree);
  return context.run(aside.to_command(), options).ok() &&
         context.run(plan.build_tool().command(tree, plan.project->targets(spec)), options).ok();
}

Command CmakeSystem::build(const fs::path& tree, const Strings& goals,
                           const std::string& jobs) const {
  return BuildTool{request_.generator, jobs}.command(tree, goals);
}

Strings CmakeSystem::goals_of_check(const std::string& target) const {
  return target == "test" ? Strings{"all", "test"} : Strings{target}; // That one builds nothing.
}

Command CmakeSystem::test(const fs::path& tree, const Strings& args,
                          const std::string& /*jobs*/) const {
  // Without --verbose, ctest hides the profile runtime's warnings of tests that pass.
  Command command{.args = {"ctest", "--no-tests=error", "--verbose"}, .cwd = tree};
  append(command.args, args);
  return command;
}

Commands CmakeSystem::preview_install(const InstallJob& job) const {
  if (job.targets && job.targets->empty())
    return {};
  Command command = job.targets
                        ? build(job.tree, *job.targets, job.jobs)
                        : Command{.args = {"cmake", "--install", job.tree}, .cwd = job.tree};
  command.env["DESTDIR"] = job.destdir;
  if (!environment("CMAKE_INSTALL_MODE").empty()) // Links would lead out of final/.
    command.env["CMAKE_INSTALL_MODE"] = "COPY";
  return {command};
}

InstalledTo CmakeSystem::install(const InstallJob& job, StepContext& context) const {
  const fs::path& tree = job.tree;
  const OutFolder& out = context.out();
  const fs::path configured =
      (tree / cached_value(tree, "CMAKE_INSTALL_PREFIX")).lexically_normal();
  const fs::path destination = staging_prefix(tree, configured);
  const Commands commands =
      job.targets || fs::exists(tree / "cmake_install.cmake") ? preview_install(job) : Commands();
  const InstallRules rules = commands.empty() || !installs_in_each_run()
                                 ? InstallRules()
                                 : CodeModel(tree).install_rules();
  const PrefixAlias alias{destination,
                          job.destdir,
                          job.destdir.string() + ".alias",
                          {request_.source, tree, find_program("cmake"), tools_.compiler.cc}};
  const bool guards = rules.runs_code && destination.has_relative_path();
  const SwappedFiles swapped(tree, guards ? alias.set_up(rules.scripts, out) : Swaps(), out);
  for (Command command : commands) {
    // Tools such as Python's setuptools leave files among the sources.
    if (!is_within(destination, request_.source) || is_within(destination, out.root()))
      command.writable.push_back(request_.source);
    job.run(command, context);
  }
  if (guards)
    alias.take_down(out);
  return {configured, destination};
}

std::unique_ptr<TreeModel> CmakeSystem::model(const fs::path& tree) const {
  return std::make_unique<CodeModel>(tree);
}

Strings CmakeSystem::own_link_flags(const fs::path& tree) const {
  return shell_split(cached_value(tree, "CMAKE_EXE_LINKER_FLAGS"));
}

fs::path CmakeSystem::strip_program(const fs::path& tree) const {
  return cached_value(tree, "CMAKE_STRIP");
}

std::unique_ptr<TargetFlags> CmakeSystem::target_flags(const fs::path& tree,
                                                       StepContext& context) const {
  return std::make_unique<CmakeTargetFlags>(tree, context);
}

OwnChoices CmakeSystem::own_choices() const {
  const CmakeInvocation user = user_invocation(request_, tools_, StageKind::Optimized);
  OwnChoices own{.sets_lto = user.value("CMAKE_INTERPROCEDURAL_OPTIMIZATION").has_value(),
                 .is_release =
                     to_lower(user.value("CMAKE_BUILD_TYPE").value_or("Release")) == "release"};
  for (const std::string name : {"CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS", "CMAKE_EXE_LINKER_FLAGS"})
    for (const std::string& variable : {name, name + "_RELEASE"})
      append(own.flags, split(user.value(variable).value_or(""), ' '));
  return own;
}

ReplayFile CmakeSystem::replay_file(const Json& /*settings*/,
                                    const std::string& /*profile*/) const {
  return {"pgo.cmake", std::string(embedded_files().at("caches/pgo.cmake"))};
}

Survey CmakeSystem::survey(const fs::path& folder, const fs::path& /*launcher*/) const {
  return survey_with_cmake(plain_invocation(request_, tools_, StageKind::Optimized), folder);
}

} // namespace pgo_build
