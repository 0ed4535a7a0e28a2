#include "pgo_build/support/error.hpp"

#include <cerrno>
#include <system_error>

namespace pgo_build {

std::string Error::render() const {
  std::string text = what();
  for (const std::string& line : evidence)
    text += "\n  " + line;
  if (!fix.empty())
    text += "\n  fix: " + fix;
  return text;
}

Error bad_input(const std::string& cause, std::string fix, std::vector<std::string> evidence) {
  return {ExitCode::BadInput, cause, std::move(fix), std::move(evidence)};
}

Error failure(const std::string& cause, std::string fix, std::vector<std::string> evidence) {
  return {ExitCode::StepFailed, cause, std::move(fix), std::move(evidence)};
}

Error system_failure(const std::string& what) {
  return as_error(std::system_error(errno, std::generic_category(), what));
}

Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception))
    return *error;
  const auto* system = dynamic_cast<const std::system_error*>(&exception);
  const bool disk_full =
      system != nullptr && (system->code().value() == ENOSPC || system->code().value() == EDQUOT);
  return failure(exception.what(),
                 disk_full ? "the disk is full: free some space and run the same command again"
                           : "");
}

} // namespace pgo_build
