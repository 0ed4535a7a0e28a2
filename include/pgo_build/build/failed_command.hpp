// The command that stopped a build, in a form that can be repeated with other flags.
#pragma once

#include "pgo_build/cmake/build_tool.hpp"

namespace pgo_build {

enum class CommandKind : std::uint8_t { Compile, Link, Custom };

struct FailedCommand {
  CommandKind kind = CommandKind::Custom;
  fs::path output;
  std::string target; ///< To ask the build tool for it again.
  /// A compiler and its launchers alone, with no shell around them; or a custom command's words.
  Command command;

  /// Such as "the compile of main.c".
  [[nodiscard]] std::string describe() const;
};

/// Listens to a build tool for the first output that it fails to make. The command is the
/// journal's, unless it is a custom one.
class FailureListener {
public:
  void hear(std::string_view line);
  /// Nothing if none failed.
  [[nodiscard]] std::optional<FailedCommand> first(const fs::path& tree) const;

private:
  std::string output_;
  std::string makefile_;
  std::string shell_line_; ///< Ninja prints it; make has to be asked.
};

} // namespace pgo_build
