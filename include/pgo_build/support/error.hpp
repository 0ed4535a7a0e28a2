// The one exception that users see: what happened, the evidence, and what to do.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace pgo_build {

enum class ExitCode : std::uint8_t {
  Done = 0,
  StepFailed = 1,
  BadInput = 2,
  GateFailed = 3,
  OutOfTime = 75
};

class Error : public std::runtime_error {
public:
  /// What code may decide by. The text is for people alone.
  enum class Kind : std::uint8_t {
    Other,
    CommandFailed, ///< It ran and failed, and not for lack of disk or memory.
    NeverStarted,  ///< The program is missing, or cannot be executed.
    TimedOut,
    OutOfRoom, ///< On the disk or in memory.
    Overflow,  ///< Of a profile's counts.
    TooSlow,   ///< The result missed the speedup that was asked for.
    Bug        ///< In pgo-build. Nothing may work round it, or lay it at the user's door.
  };

  Error(ExitCode code, const std::string& cause, std::string fix, std::vector<std::string> evidence)
      : std::runtime_error(cause), code(code), fix(std::move(fix)), evidence(std::move(evidence)) {}

  /// The cause, then each piece of evidence and the fix on an indented line of its own.
  [[nodiscard]] std::string render() const;

  [[nodiscard]] Error of_kind(Kind new_kind) const;
  /// The same, with `words` in front of its cause.
  [[nodiscard]] Error prefixed(const std::string& words) const;

  Kind kind = Kind::Other;
  ExitCode code;
  std::string fix;
  std::vector<std::string> evidence;
};

/// Bad usage, bad input or a missing tool.
Error bad_input(const std::string& cause, std::string fix, std::vector<std::string> evidence = {});

/// Work that was started and went wrong.
Error failure(const std::string& cause, std::string fix, std::vector<std::string> evidence = {});

/// A failed system call, described by errno.
Error system_failure(const std::string& what);

/// Any exception as an Error. A full disk gets its own advice, and all that does not come from the
/// system is a bug.
Error as_error(const std::exception& exception);

} // namespace pgo_build
