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
  Error(ExitCode code, const std::string& cause, std::string fix, std::vector<std::string> evidence)
      : std::runtime_error(cause), code(code), fix(std::move(fix)), evidence(std::move(evidence)) {}

  /// The cause, then each piece of evidence and the fix on an indented line of its own.
  [[nodiscard]] std::string render() const;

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

/// Any exception as an Error. A full disk gets its own advice.
Error as_error(const std::exception& exception);

} // namespace pgo_build
