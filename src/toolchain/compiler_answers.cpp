#include "pgo_build/toolchain/compiler_answers.hpp"

#include "pgo_build/support/runner.hpp"

namespace pgo_build {
namespace {

fs::file_time_type date_of_driver(const fs::path& driver) {
  std::error_code not_built_yet;
  return fs::last_write_time(driver, not_built_yet);
}

Strings ask_for_commands(const fs::path& driver) {
  // -save-temps keeps random names out of the answer.
  const Captured answer = capture({.args = {driver, "-###", "-save-temps", "-xc", "/dev/null"},
                                   .cwd = "/",
                                   .env = {{"LC_ALL", "C"}, {"SOURCE_DATE_EPOCH", "0"}}});
  Strings commands = split(answer.err, '\n');
  std::erase_if(commands, [](const std::string& line) { return !line.starts_with(' '); });
  return commands;
}

} // namespace

Paths CompilerAnswers::files_of(const Toolchain& toolchain) {
  const std::tuple key(toolchain.cc, toolchain.cxx, date_of_driver(toolchain.cc));
  const std::scoped_lock lock(mutex_);
  if (!files_.contains(key))
    files_[key] = compiler_files(toolchain);
  return files_[key];
}

Strings CompilerAnswers::planned_commands(const fs::path& driver) {
  const std::pair key(driver, date_of_driver(driver));
  const std::scoped_lock lock(mutex_);
  if (!commands_.contains(key))
    commands_[key] = ask_for_commands(driver);
  return commands_[key];
}

} // namespace pgo_build
