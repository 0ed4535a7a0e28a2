#include "pgo_build/buildsys/compiler_setup.hpp"

#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/runner.hpp"

#include <mutex>

namespace pgo_build {
namespace {

/// The commands that a driver would run for a program. Each driver is asked once in a run.
Strings planned_commands(const fs::path& driver) {
  static std::mutex mutex;
  static std::map<fs::path, Strings> answers;
  const std::scoped_lock lock(mutex);
  if (const auto known = answers.find(driver); known != answers.end())
    return known->second;
  // -save-temps keeps random names out of the answer.
  const Captured answer = capture({.args = {driver, "-###", "-save-temps", "-xc", "/dev/null"},
                                   .cwd = "/",
                                   .env = {{"LC_ALL", "C"}, {"SOURCE_DATE_EPOCH", "0"}}});
  Strings commands = split(answer.err, '\n');
  std::erase_if(commands, [](const std::string& line) { return !line.starts_with(' '); });
  return answers[driver] = commands;
}

} // namespace

CompilerSetup look_at_compiler(const Toolchain& toolchain, const fs::path& out,
                               const Environment& env) {
  const auto value_of = [&](const char* name) {
    return env.contains(name) ? env.at(name) : environment(name);
  };
  Hasher compile;
  Hasher link;
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"})
    compile.add_field(name, value_of(name));
  for (const char* name : {"LIBRARY_PATH", "LD_RUN_PATH"})
    link.add_field(name, value_of(name));
  for (const fs::path& driver : {toolchain.cc, toolchain.cxx}) {
    if (driver.empty() || is_within(driver, out))
      continue;
    const Strings commands = planned_commands(driver);
    for (const std::string& command : commands)
      (&command == &commands.back() ? link : compile).add_field("command", command);
  }
  return {compile.digest(), link.digest()};
}

} // namespace pgo_build
