// The compile or link that stopped a build, in a form that can be repeated with other flags.
#pragma once

#include "pgo_build/cmake/build_tool.hpp"

namespace pgo_build {

struct FailedCommand {
  fs::path output;
  std::string target;
  Command command; ///< The compiler and its launchers alone, with no shell around them.
  bool links = false;
};

/// Listens to a build tool for the first command that fails.
class FailureListener {
public:
  void hear(std::string_view line);
  /// Nothing if none failed, or if it was a custom command.
  [[nodiscard]] std::optional<FailedCommand> first(const fs::path& tree) const;

private:
  std::string output_;
  std::string makefile_;
  std::string shell_line_; ///< Ninja prints it; make has to be asked.
};

} // namespace pgo_build
