// The command that stopped a build, in a form that can be repeated with other flags.
#pragma once

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/support/command.hpp"

namespace pgo_build {

enum class CommandKind : std::uint8_t { Compile, Link, Custom };

struct FailedCommand {
  CommandKind kind = CommandKind::Custom;
  fs::path output;
  std::string target; ///< To ask the build tool for it again.
  /// A compiler and its launchers alone, with no shell around them; or a custom command's words.
  Command command;

  static FailedCommand from_journal(const JournalEntry& entry, std::string target);
  /// Such as "the compile of main.c".
  [[nodiscard]] std::string describe() const;
};

} // namespace pgo_build
