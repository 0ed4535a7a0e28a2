#include "pgo_build/build/failed_command.hpp"

namespace pgo_build {

FailedCommand FailedCommand::from_journal(const JournalEntry& entry, std::string target) {
  FailedCommand failed{.kind =
                           entry.kind == JobKind::Link ? CommandKind::Link : CommandKind::Compile,
                       .output = entry.output,
                       .target = std::move(target),
                       .command = {.args = entry.launcher, .cwd = entry.directory}};
  append(failed.command.args, entry.args);
  return failed;
}

std::string FailedCommand::describe() const {
  if (kind == CommandKind::Link)
    return "the link of \"" + target + "\"";
  return kind == CommandKind::Compile ? "the compile of " + output.stem().string()
                                      : "the custom command for " + output.filename().string();
}

} // namespace pgo_build
