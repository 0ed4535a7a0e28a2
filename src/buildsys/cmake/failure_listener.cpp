#include "pgo_build/buildsys/cmake/failure_listener.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// CMake keeps a target's objects and makefile in CMakeFiles/TARGET.dir.
std::string target_of(const Strings& words) {
  constexpr std::string_view start = "CMakeFiles/";
  for (const std::string& word : words)
    if (const std::size_t from = word.find(start), to = word.find(".dir/", from);
        to != std::string::npos && !word.starts_with("-I"))
      return word.substr(from + start.size(), to - from - start.size());
  return "";
}

} // namespace

void FailureListener::hear(std::string_view line) {
  constexpr std::string_view failed = "FAILED: ";
  constexpr std::string_view rule_file = "/build.make:";
  if (!output_.empty()) {
    if (shell_line_.empty() && makefile_.empty())
      shell_line_ = line;
  } else if (line.starts_with(failed)) {
    // From 1.13 on: "FAILED: [code=1] OUTPUT".
    const std::size_t code = line.find("] ");
    output_ = trim(line.substr(contains(line, "[code=") ? code + 2 : failed.size()));
  } else if (const std::size_t open = line.find("*** ["), file = line.find(rule_file, open),
             colon = line.find(": ", file);
             colon != std::string::npos) {
    // "make[3]: *** [FOLDER/build.make:76: OUTPUT] Error 1"
    makefile_ = line.substr(open + 5, file + rule_file.size() - open - 6);
    output_ = line.substr(colon + 2, line.rfind(']') - colon - 2);
  }
}

std::optional<FailedCommand> FailureListener::first(const fs::path& tree) const {
  if (output_.empty())
    return std::nullopt;
  // Ninja lists a command's further outputs too.
  const std::string first_output = output_.substr(0, output_.find(' '));
  for (const std::string& name : {output_, first_output})
    if (const auto entry = Journal(tree).find(tree / name); entry && !entry->is_external)
      return FailedCommand::from_journal(*entry, entry->target.empty() ? target_of(entry->args)
                                                                       : entry->target);
  std::string recipe = shell_line_;
  if (!makefile_.empty())
    recipe = capture({.args = {"make", "-n", "-f", makefile_, output_},
                      .cwd = tree,
                      .env = without_make_flags()})
                 .out;
  FailedCommand custom{.output = (tree / first_output).lexically_normal(),
                       .target = makefile_.empty() ? first_output : target_of({makefile_}),
                       .command = {.args = shell_split(recipe), .cwd = tree}};
  if (const auto cd = std::ranges::find(custom.command.args, "cd");
      custom.command.args.end() - cd > 1)
    custom.command.cwd /= cd[1];
  return custom;
}

} // namespace pgo_build
