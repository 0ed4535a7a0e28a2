#include "pgo_build/buildsys/stage_setup.hpp"

#include "pgo_build/build/remote.hpp"
#include "pgo_build/journal/settings.hpp"
#include "pgo_build/support/flag_kinds.hpp"
#include "pgo_build/support/quote.hpp"

#include <fmt/format.h>

namespace pgo_build {

Step configure_step(const Plan& plan, const Stage& stage) {
  Step step{configure_step_name(stage.spec.name), plan.with_compiler(stage.needs), stage.after};
  if (stage.profile)
    step.needs.push_back(stage.profile->step);
  return step;
}

Step build_step(const Plan& plan, const Tree& tree) {
  return {tree.name + ".build", plan.with_compiler({tree.configure}), plan.quick_checks};
}

StageSpec completed_spec(const Plan& plan, const Stage& stage, const Results& results) {
  StageSpec spec = stage.spec;
  // With the tree's path mapped away, stages share their parses, and out folders their results.
  spec.flags.add(prefix_map_flags(plan.tools.compiler_of(spec.kind), plan.layout.tree(spec.name)));
  const Layout& layout = plan.layout;
  spec.flags.lto_link.push_back(
      "@" + (spec.lto == LtoMode::Thin ? layout.thin_lto_jobs() : layout.lto_jobs()).string());
  for (const auto& complete : stage.completions)
    complete(spec, results);
  return spec;
}

std::optional<ProfileCopy> profile_copy_of(const Plan& plan, const Stage& stage,
                                           const Results& results) {
  if (!stage.profile)
    return std::nullopt;
  return ProfileCopy{.from = stage.profile->file,
                     .to = stage_profile(plan, stage.spec.name, *stage.profile, results),
                     .llvm_profdata =
                         stage.profile_holds_paths ? plan.tools.compiler.profdata : ""};
}

Flags flags_of_stage(const Request& request, const Toolchain& compiler, const StageSpec& stage,
                     const fs::path& object_root) {
  const ProjectSettings settings = settings_for(request.pipeline, stage.kind);
  Flags flags{.compile = settings.cflags, .link = settings.ldflags};
  flags.add(instrument_flags(compiler, stage.counters, object_root));
  if (!stage.counter_profile.empty())
    flags.add(profile_use_flags(compiler, stage.counter_profile, object_root));
  flags.add(lto_flags(compiler, stage.lto, "thinlto-cache"));
  flags.add(whole_debug_info_flags(compiler));
  return flags.add(stage.flags);
}

Strings profile_words(const Flags& flags, const ProjectSettings& own) {
  Strings words;
  for (const Strings* list : {&flags.compile, &flags.link, &flags.lto_link})
    for (const std::string& flag : *list)
      if (!contains(own.cflags, flag) && !contains(own.ldflags, flag) &&
          (is_profile_flag(flag) || flag.starts_with("-Wl,--wrap") ||
           contains(flag, "/profile_runtime")))
        append_new(words, {flag});
  return words;
}

std::string tool_script_line(const Request& request, const Tools& tools, StageKind stage,
                             const fs::path& tree, const fs::path& script) {
  const Toolchain& compiler = tools.compiler;
  const auto tool = [](const fs::path& program, const char* otherwise, const Strings& flags = {}) {
    Strings words{program.empty() ? otherwise : program.string()};
    append(words, flags);
    return shell_join(words);
  };
  // As the archiver must, it reads this compiler's LTO objects.
  const fs::path nm = find_program(compiler.ar.parent_path() /
                                   replace_all(compiler.ar.filename().string(), "-ar", "-nm"));
  Strings options = stage_launcher(request, tools, stage);
  options.front() = "--external";
  const std::map<std::string, std::string> values{
      {"tree", tree},
      {"cc", tool(compiler.cc, "cc", compiler.target_flags)},
      {"cxx", tool(compiler.cxx, "c++", compiler.target_flags)},
      {"ar", tool(compiler.ar, "ar")},
      {"ranlib", tool(compiler.ranlib, "ranlib")},
      {"nm", tool(nm, "nm")},
      {"options", shell_join(options)}};
  Strings assignments;
  for (const auto& [name, value] : values)
    assignments.push_back(name + "=" + shell_quote(value));
  return join(assignments, " ") + " && . " + shell_quote(script.string());
}

Environment launcher_environment(const Plan& plan, const Tree& tree, StageKind stage,
                                 const Configured& configured) {
  const Toolchain& compiler = plan.tools.compiler_of(stage);
  Environment env = remote_environment(plan);
  if (!compiler.is_clang())
    return env;
  env["PGO_BUILD_CC_STATS"] = plan.layout.parse_counts();
  Environment own = plan.project->launcher_settings(stage);
  // No other stage has stage1's compiler, so only precompiled headers make its compiles cheaper.
  const bool alone = stage == StageKind::Stage1;
  if (!plan.request.project.parse_cache || (alone && own.empty()))
    return env;
  env.merge(own);
  env["PGO_BUILD_CC_CACHE"] = alone ? plan.layout.stage1_cache() : plan.layout.parse_cache();
  env["PGO_BUILD_CC_BUILD_DIR"] = tree.path;
  env["PGO_BUILD_CC_COMPILER"] = configured.compiler;
  env["PGO_BUILD_CC_COMPILER_DIR"] = real_path(compiler.cc).parent_path();
  if (const LtoMode lto = plan.project->lto_under(plan.request.pipeline.lto);
      does_lto(lto) && !alone)
    env["PGO_BUILD_CC_LTO"] = to_string(lto);
  return env;
}

SourceFolder source_folder_at(const fs::path& root, const Request& request) {
  SourceFolder source{.root = root,
                      .ignored = {request.pipeline_file, request.ship.package,
                                  request.pgo.profile_output, request.cache_dir,
                                  request.pgo.export_folder}};
  if (!request.ship.package.empty())
    source.ignored.emplace_back(request.ship.package.string() + ".sha256");
  return source;
}

BuiltTree read_built_tree(const TreeModel& model, const Strings& targets, bool install,
                          const FindProgram& program_of) {
  BuiltTree built;
  if (install)
    built.install = model.install_rules();
  Strings wanted = targets;
  append_new(wanted, built.install.targets);
  model.for_each_needed(wanted, [&](const Target& target) {
    if (target.is_loadable() || (!target.file.empty() && contains(wanted, target.name)))
      built.targets[target.name] = {target.type, target.file};
    else if (const fs::path link = program_of ? program_of(target) : ""; !link.empty())
      built.targets[target.name] = {TargetKind::Program, link};
  });
  return built;
}

void complete_built_tree(BuiltTree& built, const std::string& maker, const fs::path& tree) {
  built.exceptions = WrapperSettings::read(tree).of_targets();
  std::set<fs::path> counted;
  for (auto& [name, target] : built.targets) {
    if (!fs::exists(target.file))
      throw failure(maker + " succeeded, but did not create " + target.file.string(),
                    "delete " + tree.string() + " and run again");
    target.size = count_size_once(target.file, counted);
  }
}

std::string hash_results(const BuiltTree& built, FileHashes& hashes) {
  Paths files;
  for (const auto& [name, target] : built.targets)
    files.push_back(target.file);
  return hashes.of_all(files);
}

} // namespace pgo_build
