// Turns an empty folder into a configured tree: for a stage, for an experiment, or for `init`.
#include "pgo_build/build/deferred_strip.hpp"
#include "pgo_build/buildsys/afresh/source_copy.hpp"
#include "pgo_build/buildsys/afresh/system.hpp"
#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/machine.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

bool linker_lists_inputs(const Toolchain& compiler) {
  Command help{.args = {compiler.cc, "-Wl,--help"}};
  append(help.args, compiler.target_flags);
  return contains(capture(help).out, "--dependency-file");
}

/// An earlier build in the user's folder must leave no trace in the result.
void remove_leftovers(const SourceCopy& copy, Commands cleaners, const fs::path& tree,
                      Runner& runner) {
  if (!copy.has_binaries() || cleaners.empty())
    return;
  copy.redirect_generated_files();
  for (Command& cleaner : cleaners) {
    cleaner.writable = {tree, "/dev", fs::temp_directory_path()};
    if (&cleaner == &cleaners.front() || copy.has_own_objects())
      runner.run(cleaner, {});
  }
  copy.backdate_binaries();
}

} // namespace

TreeSetup AfreshSystem::setup_for(const StageSpec& spec, const fs::path& tree,
                                  const fs::path& script) const {
  const Flags flags = flags_of_stage(request_, tools_.compiler, spec, object_root(tree));
  TreeSetup setup{.stage = stage_at(tree),
                  .script_line = tool_script_line(request_, tools_, spec.kind, tree, script),
                  .defers_strip = !flags.strip.empty(),
                  .launcher = Layout{request_.out}.launcher()};
  WrapperSettings& settings = setup.settings;
  settings.set("compiler", {"unknown"});
  settings.set("compile", flags.compile);
  settings.set("link", flags.link);
  settings.set("lto_link", flags.lto_link);
  for (const auto& [target, words] : flags.link_of)
    settings.set("link_of:" + fs::path(target).filename().string(), words);
  settings.set("link_jobs", {std::to_string(link_jobs(spec.lto, ""))});
  settings.set("runtime_source", {script.parent_path() / "profile_runtime.c"});
  Strings places;
  for (const std::string& name : request_.pipeline.uninstrumented) {
    if (!fs::exists(request_.source / name))
      throw bad_input(fmt::format("--uninstrumented {} is no file or folder of the project", name),
                      "without CMake it takes a path from the source folder, not a target");
    places.push_back((setup.stage.source / name / "").lexically_normal().parent_path());
  }
  settings.set("uninstrumented", places);
  if (!places.empty())
    settings.set("profile_options", profile_words(flags, setup.stage.settings));
  return setup;
}

void AfreshSystem::write_tools(const TreeSetup& setup) const {
  const Toolchain& compiler = tools_.compiler;
  const StageTree& stage = setup.stage;
  std::map<std::string, Strings> names{{"cc", {stage.cc}}, {"cxx", {stage.cxx}}};
  if (!compiler.cross) {
    // A makefile may call the compiler by any name, whichever one this run is for.
    const CompilerChoice own = adapter_->compiler(stage.settings);
    append(names["cc"], {"gcc", "clang", compiler.target + "-gcc", compiler.cc.filename(),
                         fs::path(own.cc).filename()});
    append(names["cxx"], {"g++", "clang++", compiler.target + "-g++", compiler.cxx.filename(),
                          fs::path(own.cxx).filename()});
    for (const auto& [tool, real] :
         {std::pair("ar", compiler.ar), {"ranlib", compiler.ranlib}, {"nm", compiler.ar}})
      if (!real.empty())
        names[tool] = {tool, std::string("gcc-") + tool, std::string("llvm-") + tool};
  }
  if (compiler.cxx.empty())
    names.erase("cxx");
  for (auto& [tool, scripts] : names) {
    std::erase(scripts, "");
    for (const std::string& name : scripts) {
      write_file(stage.tools / name,
                 fmt::format("#!/bin/sh\ntool={}\n{}\n", tool, setup.script_line));
      fs::permissions(stage.tools / name, fs::perms::owner_exec, fs::perm_options::add);
    }
  }
  if (setup.defers_strip)
    write_deferred_strip(stage.tools / "strip", strip_program(stage.root));
  write_link(stage.root / wrapper_folder_name / "pgo-build-cc", setup.launcher);
}

void AfreshSystem::set_up(const TreeSetup& setup, const PathTest& is_ours, Runner& runner) const {
  const StageTree& stage = setup.stage;
  const SourceCopy copy(checkout_, stage.root, [&](const fs::path& path) {
    return is_ours(path) || path == request_.cache_dir || path == request_.ship.package;
  });
  write_tools(setup);
  WrapperSettings settings;
  settings.set("configuring", {"yes"});
  write_file(WrapperSettings::file_in(stage.root), settings.contents());
  remove_leftovers(copy, adapter_->clean(stage), stage.root, runner);
  for (const auto& [file, text] : adapter_->files(stage))
    write_file(file, text);
  for (const Command& command : adapter_->configure(stage))
    runner.check(command, "correct the project, or what -D and --configure-arg give it, and run "
                          "the same command");
  settings = setup.settings;
  if (linker_lists_inputs(tools_.compiler))
    settings.set("lists_link_inputs", {"yes"});
  write_file(WrapperSettings::file_in(stage.root), settings.contents());
}

bool AfreshSystem::build_aside(const Plan& plan, const StageSpec& spec, const fs::path& tree,
                               const RunOptions& options, StepContext& context) const {
  context.out().make_empty(tree);
  try {
    set_up(
        setup_for(spec, tree, plan.layout.cache_file("stage-tool.sh")),
        [&](const fs::path& path) { return context.out().is_ours(path); }, context);
  } catch (const Error&) {
    return false;
  }
  const auto make = [&](const Strings& goals) {
    return context.run(build(tree, goals, std::to_string(request_.jobs)), options).ok();
  };
  const Wanted wanted = wanted_in(plan, spec);
  bool is_built = make(adapter_->goals(stage_at(tree), wanted));
  for (const std::string& name : wanted.targets)
    is_built = is_built && (journal_model(tree).has(name) || make({name}));
  return is_built;
}

Survey AfreshSystem::survey(const fs::path& folder, const fs::path& launcher) const {
  const fs::path tree = folder / "tree";
  const fs::path script = folder / "stage-tool.sh";
  write_file(script, embedded_files().at("caches/stage-tool.sh"));
  fs::create_directory(tree);
  TreeSetup setup = setup_for({.kind = StageKind::Baseline}, tree, script);
  setup.launcher = launcher;
  setup.stage.prefix = folder / "prefix";
  Runner runner;
  set_up(setup, [](const fs::path&) { return false; }, runner);

  const StageTree& stage = setup.stage;
  Survey survey{.test_key = adapter_->has_tests(stage) ? "test" : ""};
  survey.build = [this, stage](const Strings& targets) {
    return adapter_->build(stage, adapter_->goals(stage, {targets}),
                           std::to_string(usable_cores()));
  };
  std::optional<DeclaredTargets> targets = adapter_->targets(stage);
  if (!targets) {
    runner.check(survey.build({}), "give init what the project needs to build: -D or --make-arg");
    const JournalModel built = journal_model(tree);
    targets.emplace();
    for (const std::string& name : built.target_names())
      (*targets)[name] = {
          .file = built.target(name).file, .type = built.target(name).type, .in_all = true};
  }
  for (const auto& [name, target] : *targets)
    survey.targets.push_back({.name = name,
                              .type = target.type,
                              .file = target.type == TargetKind::Other ? "" : target.file,
                              .in_all = target.in_all && target.type != TargetKind::Other,
                              .installed = target.installed,
                              .for_testing = has_testing_word(
                                  target.file.lexically_relative(adapter_->build_folder(stage)))});
  return survey;
}

} // namespace pgo_build
