#include "pgo_build/cmake/build_tool.hpp"

namespace pgo_build {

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
  if (!environment("CLICOLOR_FORCE").empty()) // Its output is read, and goes into a log.
    command.env["CLICOLOR_FORCE"] = "0";
  return command;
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
  return BuildProgress{.done = *done, .total = *total};
}

} // namespace pgo_build
