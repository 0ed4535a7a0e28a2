#include "pgo_build/cmake/build_tool.hpp"

#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

#include <set>

namespace pgo_build {
namespace {

using NameSet = std::set<std::string, std::less<>>;

void add_ninja_dependencies(const fs::path& tree, const Strings& targets, NameSet& names) {
  const std::string fix = "--low-disk needs ninja 1.11 or later";
  Command inputs{.args = {"ninja", "-t", "inputs", "build.ninja"}, .cwd = tree};
  append(inputs.args, targets);
  Runner().check(inputs, fix, {.on_line = [&](std::string_view line) {
                   for (std::string& name : shell_split(line))
                     names.insert(std::move(name));
                 }});
  Runner().check({.args = {"ninja", "-t", "deps"}, .cwd = tree}, fix,
                 {.on_line = [&](std::string_view line) {
                   if (line.starts_with("    ") && !names.contains(line.substr(4)))
                     names.emplace(line.substr(4));
                 }});
}

/// Make keeps no list, so this takes every absolute path in its rules and the compilers' depfiles.
void add_make_dependencies(const fs::path& tree, NameSet& names) {
  for (const fs::path& file : files_under(tree)) {
    if (file.extension() != ".d" && file.filename() != "build.make" &&
        file.filename() != "Makefile.cmake")
      continue;
    const bool is_rule = file.extension() != ".cmake";
    for_each_line(file, [&](std::string_view line) {
      if (line.starts_with('\t'))
        return;
      const std::string rule = replace_all(replace_all(line, "$$", "$"), "'", "\\'");
      for (std::string& name : shell_split(is_rule ? rule : line))
        if (name.starts_with('/'))
          names.insert(std::move(name));
    });
  }
}

/// The patterns of file(GLOB ... CONFIGURE_DEPENDS), each the last word of a line of this script.
Paths watched_globs(const fs::path& tree) {
  Paths patterns;
  if (const fs::path script = tree / "CMakeFiles/VerifyGlobs.cmake"; fs::exists(script))
    for_each_line(script, [&](std::string_view line) {
      if (line.starts_with("file(GLOB") && line.ends_with("\")"))
        patterns.emplace_back(shell_split(line.substr(0, line.size() - 1)).back());
    });
  return patterns;
}

} // namespace

Environment without_make_flags() {
  Environment env;
  for (const char* name : {"MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES"})
    if (!environment(name).empty())
      env[name] = "";
  return env;
}

Command BuildTool::command(const fs::path& tree, const Strings& targets, bool keep_going) const {
  Command command{.args = {program(), "-j" + jobs}, .cwd = tree, .env = without_make_flags()};
  if (keep_going)
    command.args.emplace_back(generator == Generator::Ninja ? "-k0" : "-k");
  append(command.args, targets);
  if (generator == Generator::Ninja && !environment("NINJA_STATUS").empty())
    command.env["NINJA_STATUS"] = "[%f/%t] ";
  return command;
}

Paths BuildTool::dependencies(const fs::path& tree, const Strings& targets) const {
  NameSet names;
  if (generator == Generator::Ninja)
    add_ninja_dependencies(tree, targets, names);
  else
    add_make_dependencies(tree, names);
  Paths files = watched_globs(tree);
  for (const std::string& name : names)
    if (fs::is_regular_file(tree / name))
      files.push_back(real_path(tree / name));
  return files;
}

std::optional<BuildProgress> parse_progress(std::string_view line) {
  const std::size_t close = line.find("] ");
  if (!line.starts_with('[') || close == std::string_view::npos)
    return std::nullopt;
  const std::string_view counter = trim(line.substr(1, close - 1));
  const std::size_t mark = counter.find_first_of("/%");
  if (mark == std::string_view::npos)
    return std::nullopt;
  const auto done = parse_unsigned(counter.substr(0, mark));
  const auto total = counter[mark] == '%' ? 100 : parse_unsigned(counter.substr(mark + 1));
  if (!done || !total)
    return std::nullopt;
  const std::string_view what = line.substr(close + 2);
  return BuildProgress{
      *done, *total, !what.starts_with("Built target") && !what.starts_with("Re-checking globbed")};
}

} // namespace pgo_build
