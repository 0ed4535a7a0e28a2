#include "pgo_build/buildsys/afresh/system.hpp"

#include "pgo_build/buildsys/afresh/source_copy.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

/// The folder that holds bin/ or lib/ among the installed files; else the usual one.
fs::path prefix_of_installed(const fs::path& destdir) {
  for (const fs::path& file : files_under(destdir))
    for (fs::path above = file.parent_path(); above != destdir; above = above.parent_path())
      if (contains({"bin", "sbin", "lib"}, above.filename().string()) &&
          above.parent_path() != destdir)
        return "/" / above.parent_path().lexically_relative(destdir);
  return "/usr/local";
}

/// A word of origin.json for a shell, which expands its placeholders as variables.
std::string with_shell_variables(const std::string& word) {
  std::string quoted = shell_quote(word);
  for (const std::string name : {"${profile}", "${build}", "${source}", "${home}"})
    quoted = replace_all(quoted, name, "'\"" + name + "\"'");
  return replace_all(quoted, "''", "");
}

} // namespace

Strings compiler_words(Strings words) {
  if (!words.empty() &&
      contains({"ccache", "sccache", "distcc", "icecc"}, fs::path(words[0]).filename().string()))
    words.erase(words.begin());
  return words;
}

CompilerChoice choice_of_commands(const Strings& cc, const Strings& cxx) {
  return {.cc = cc.empty() ? "" : cc[0],
          .cxx = cxx.empty() ? "" : cxx[0],
          .flags = {cc.begin() + (cc.empty() ? 0 : 1), cc.end()}};
}

Strings option_values(const Strings& args, const std::string& name) {
  Strings values;
  for (std::size_t i = 0; i < args.size(); ++i)
    if (args[i].starts_with(name + "="))
      values.push_back(args[i].substr(name.size() + 1));
    else if (args[i] == name && name.starts_with('-') && i + 1 < args.size())
      values.push_back(args[i + 1]);
  return values;
}

AfreshSystem::AfreshSystem(const Request& request, const Tools& tools,
                           std::unique_ptr<Adapter> adapter)
    : request_(request), tools_(tools), adapter_(std::move(adapter)),
      checkout_(checkout_of(request.source)) {}

StageTree AfreshSystem::stage_at(const fs::path& tree) const {
  const Toolchain& compiler = tools_.compiler;
  const Pipeline& pipeline = request_.pipeline;
  // In a cross build, the usual names stay those of the compiler for this machine.
  const auto script = [&](const fs::path& driver, const char* usual) -> std::string {
    if (driver.empty())
      return "";
    const std::string name = driver.filename();
    if (!compiler.cross)
      return usual;
    return contains(name, "linux") ? name : compiler.target + "-" + name;
  };
  return {.root = tree,
          .source = checkout_ == request_.source
                        ? tree
                        : tree / request_.source.lexically_relative(checkout_),
          .tools = tree / tools_folder_name,
          .cc = script(compiler.cc, "cc"),
          .cxx = script(compiler.cxx, "c++"),
          .settings = settings_for(pipeline, kinds_.contains(tree) ? kinds_.at(tree)
                                                                   : StageKind::Instrumented),
          .prefix = pipeline.prefix.empty() ? Layout{request_.out}.final_folder() : pipeline.prefix,
          .is_prefix_given = !pipeline.prefix.empty()};
}

Command AfreshSystem::build(const fs::path& tree, const Strings& goals,
                            const std::string& jobs) const {
  return adapter_->build(stage_at(tree), goals, jobs);
}

Command AfreshSystem::test(const fs::path& tree, const Strings& args,
                           const std::string& jobs) const {
  return adapter_->test(stage_at(tree), args, jobs);
}

Commands AfreshSystem::preview_install(const InstallJob& job) const {
  if (job.targets && job.targets->empty())
    return {};
  return {adapter_->install(stage_at(job.tree), job)};
}

InstalledTo AfreshSystem::install(const InstallJob& job, StepContext& context) const {
  const StageTree stage = stage_at(job.tree);
  Commands commands = preview_install(job);
  if (const auto dry_run = job.targets ? std::nullopt : adapter_->try_install(stage, job)) {
    bool obeys = false;
    // Calls of make itself pass the variable on, whatever the rules make of it.
    const LineSink listen = [&](std::string_view line) {
      obeys = obeys || contains(replace_all(line, "DESTDIR=" + job.destdir.string(), ""),
                                job.destdir.string());
    };
    const bool has_rule = run_experiment(job.confined(*dry_run, context.out()), context, listen);
    if (has_rule && !obeys)
      context.warn("the project's install rule ignores DESTDIR, so it was not run, and only the "
                   "targets and their libraries ship");
    if (!obeys)
      commands.clear();
  }
  for (const Command& command : commands)
    job.run(command, context);
  fs::path prefix = adapter_->prefix(stage);
  if (prefix.empty())
    prefix = prefix_of_installed(job.destdir);
  return {prefix, prefix};
}

JournalModel AfreshSystem::journal_model(const fs::path& tree) const {
  const StageTree stage = stage_at(tree);
  Strings names = request_.pipeline.targets;
  append(names, request_.pipeline.helpers);
  append(names, stage.settings.targets);
  std::map<std::string, fs::path> declared;
  for (const auto& [name, target] : adapter_->targets(stage).value_or(DeclaredTargets()))
    declared[name] = target.file;
  return {tree, adapter_->build_folder(stage), names, declared};
}

std::unique_ptr<TreeModel> AfreshSystem::model(const fs::path& tree) const {
  return std::make_unique<JournalModel>(journal_model(tree));
}

fs::path AfreshSystem::build_folder(const fs::path& tree) const {
  return adapter_->build_folder(stage_at(tree));
}

fs::path AfreshSystem::object_root(const fs::path& tree) const {
  return adapter_->object_root(stage_at(tree));
}

fs::path AfreshSystem::original_of(const fs::path& file, const fs::path& tree) const {
  const fs::path original = checkout_ / file.lexically_relative(tree);
  return is_within(file, tree) && fs::exists(original) ? original : file;
}

Strings AfreshSystem::own_link_flags(const fs::path& /*tree*/) const {
  return shell_split(environment("LDFLAGS"));
}

fs::path AfreshSystem::strip_program(const fs::path& /*tree*/) const {
  return find_program(tools_.compiler.cross ? tools_.compiler.target + "-strip" : "strip");
}

OwnChoices AfreshSystem::own_choices() const {
  return adapter_->own_choices(settings_for(request_.pipeline, StageKind::Optimized));
}

ReplayFile AfreshSystem::replay_file(const Json& settings, const std::string& profile) const {
  const auto words_of = [&](const Strings& keys) {
    Strings words;
    for (const std::string& key : keys)
      for (const std::string& word : settings.at(key).get<Strings>())
        words.push_back(with_shell_variables(word));
    return join(words, " ");
  };
  // Where the project's own build compiles, by default, as seen from its source folder.
  const fs::path tree = Layout{request_.out}.tree("any");
  const fs::path root = object_root(tree).lexically_relative(stage_at(tree).source);
  return {"flags.sh",
          fmt::format(R"sh(#!/bin/sh
# Written by pgo-build. Prints the flags with which {} uses this profile, for compiles and links.
# usage, in the source folder:
#   sh flags.sh [BUILD]    BUILD is the build folder, if that is not the source folder
#   sh flags.sh --program  prints the further flags of a program's link
case $PATH in */{}:*) exit ;; esac # A stage of pgo-build has flags of its own.
profile=$(cd "$(dirname "$0")" && pwd -P)/{}
source=$(pwd -P) home=$HOME
if [ "${{1-}}" = --program ]; then
  echo {}
else
  build=$(realpath -m "${{1:-{}}}")
  echo {}
fi
)sh",
                      tools_.compiler.name(), tools_folder_name, profile,
                      words_of({"program_link_options"}),
                      root.begin()->string() == ".." ? root.string() : ".",
                      words_of({"profile_options", "compile_options", "link_options"}))};
}

} // namespace pgo_build
