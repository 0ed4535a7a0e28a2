#include "pgo_build/build/failed_command.hpp"

#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// The first of "A && B && ..." that writes `output` through -o.
std::optional<Command> command_that_writes(const fs::path& output, const std::string& shell_line,
                                           fs::path folder) {
  const Strings words = shell_split(shell_line);
  for (auto start = words.begin(); start != words.end();) {
    const auto end = std::find(start, words.end(), "&&");
    if (end - start == 2 && *start == "cd")
      folder /= start[1];
    if (const auto flag = std::find(start, end, "-o");
        end - flag > 1 && (folder / flag[1]).lexically_normal() == output)
      return Command{.args = {start, end}, .cwd = folder};
    start = end == words.end() ? end : end + 1;
  }
  return std::nullopt;
}

std::string target_of(const Strings& args) {
  constexpr std::string_view start = "CMakeFiles/";
  for (const std::string_view ending : {".link.d", ".dir/"})
    for (const std::string& word : args)
      if (const std::size_t from = word.find(start), to = word.find(ending, from);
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
  std::string recipe = shell_line_;
  if (!makefile_.empty())
    recipe = capture({.args = {"make", "-n", "-f", makefile_, output_},
                      .cwd = tree,
                      .env = without_make_flags()})
                 .out;
  // Ninja lists a command's further outputs too.
  const std::string first_output = output_.substr(0, output_.find(' '));
  FailedCommand custom{.output = (tree / first_output).lexically_normal(),
                       .target = makefile_.empty() ? first_output : target_of({makefile_}),
                       .command = {.args = shell_split(recipe), .cwd = tree}};
  if (const auto cd = std::ranges::find(custom.command.args, "cd");
      custom.command.args.end() - cd > 1)
    custom.command.cwd /= cd[1];
  fs::path folder = tree;
  if (const fs::path script = (tree / makefile_).parent_path() / "link.txt";
      !makefile_.empty() && contains(recipe, "cmake_link_script") && fs::exists(script)) {
    recipe = read_file(script);
    folder = script.parent_path().parent_path().parent_path();
  }
  for (const std::string& name : {output_, first_output}) {
    const fs::path output = (tree / name).lexically_normal();
    for (const std::string& line : split(recipe, '\n'))
      if (const auto command = command_that_writes(output, line, folder))
        if (std::string target = target_of(command->args); !target.empty())
          return FailedCommand{contains(command->args, "-c") ? CommandKind::Compile
                                                             : CommandKind::Link,
                               output, std::move(target), *command};
  }
  return custom;
}

std::string FailedCommand::describe() const {
  if (kind == CommandKind::Link)
    return "the link of \"" + target + "\"";
  return kind == CommandKind::Compile ? "the compile of " + output.stem().string()
                                      : "the custom command for " + output.filename().string();
}

} // namespace pgo_build
