#include "pgo_build/support/error.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace pgo_build {
namespace {

bool is_full_disk(const std::exception& exception) {
  // libstdc++ reports any copy that was cut short as EIO.
  const auto* copy = dynamic_cast<const std::filesystem::filesystem_error*>(&exception);
  std::error_code unknown;
  if (copy != nullptr && copy->code().value() == EIO)
    return std::filesystem::space(copy->path2().parent_path(), unknown).available < (1U << 20);
  const auto* system = dynamic_cast<const std::system_error*>(&exception);
  return system != nullptr &&
         (system->code().value() == ENOSPC || system->code().value() == EDQUOT);
}

} // namespace

std::string Error::render() const {
  std::string text = what();
  for (const std::string& line : evidence)
    text += "\n  " + line;
  if (!fix.empty())
    text += "\n  fix: " + fix;
  return text;
}

Error Error::of_kind(Kind new_kind) const {
  Error error = *this;
  error.kind = new_kind;
  return error;
}

Error Error::prefixed(const std::string& words) const {
  return Error(code, words + what(), fix, evidence).of_kind(kind);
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
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr)
    return failure("memory ran out", "run the same command again with a lower -j");
  if (dynamic_cast<const std::runtime_error*>(&exception) == nullptr)
    return failure(std::string("this is a bug in pgo-build: ") + exception.what(),
                   "report it where you got pgo-build, with the command and the output of "
                   "pgo-build --version")
        .of_kind(Error::Kind::Bug);
  if (is_full_disk(exception))
    return failure(exception.what(),
                   "the disk is full: free some space and run the same command again")
        .of_kind(Error::Kind::OutOfRoom);
  return failure(exception.what(), "");
}

} // namespace pgo_build
