// Which command of a CMake tree failed.
#pragma once

#include "pgo_build/build/failed_command.hpp"

namespace pgo_build {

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
