#include "pgo_build/buildsys/compiler_setup.hpp"

#include "pgo_build/support/hash.hpp"

namespace pgo_build {

CompilerSetup look_at_compiler(const Plan& plan, StageKind stage, const Environment& env) {
  if (plan.request.dry_run)
    return {};
  const Toolchain& toolchain = plan.tools.compiler_of(stage);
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
    if (driver.empty() || is_within(driver, plan.request.out))
      continue;
    const Strings commands = plan.compilers.planned_commands(driver);
    for (const std::string& command : commands)
      (&command == &commands.back() ? link : compile).add_field("command", command);
  }
  return {compile.digest(), link.digest()};
}

} // namespace pgo_build
