#include "pgo_build/project/llvm/trials.hpp"

#include "pgo_build/toolchain/toolchain.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr std::string_view c_program = R"(#include <stddef.h>
#include <stdio.h>
int main(int argc, char **argv) {
  size_t sum = 0;
  for (int i = 0; i < 9 * argc; ++i) sum += (size_t)i;
  return printf("%zu\n", sum + 6) < 0 || argv == NULL;
}
)";

constexpr std::string_view cxx_program = R"(#include <iostream>
#include <stdexcept>
#include <string>
int main(int argc, char **) {
  try {
    throw std::runtime_error(std::to_string(42 * argc));
  } catch (const std::exception &error) {
    std::cout << error.what() << '\n';
  }
}
)";

struct Trial {
  Paths needs; ///< It is left out if the user's choice of components lacks one of these.
  Commands commands;
};

std::vector<Trial> trials(const Toolchain& tools, const fs::path& work) {
  const Command run{.args = {"./program"}, .cwd = work, .env = {{"LLVM_PROFILE_FILE", "raw"}}};
  const auto build = [&](const fs::path& compiler, const Strings& args) {
    Command command{.args = {compiler, "-O2", "-o", "program"}, .cwd = work};
    append(command.args, args);
    return command;
  };
  return {
      {{tools.cc}, {build(tools.cc, {"main.c"}), run}},
      {{tools.cxx}, {build(tools.cxx, {"main.cpp"}), run}},
      {{tools.cxx, tools.lld}, {build(tools.cxx, {"-fuse-ld=lld", "main.cpp"}), run}},
      {{tools.cxx, tools.lld}, {build(tools.cxx, {"-fuse-ld=lld", "-flto=thin", "main.cpp"}), run}},
      {{tools.cc, tools.profdata},
       {build(tools.cc, {"-fprofile-generate", "main.c"}),
        run,
        {.args = {tools.profdata, "merge", "raw", "-o", "merged"}, .cwd = work},
        build(tools.cc, {"-fprofile-use=merged", "main.c"}),
        run}}};
}

} // namespace

Commands preview_toolchain_checks(const fs::path& prefix, const fs::path& work) {
  Commands commands;
  for (const Trial& trial : trials(llvm_toolchain_at(prefix, ""), work))
    std::ranges::copy(trial.commands, std::back_inserter(commands));
  return commands;
}

void verify_toolchain(const fs::path& prefix, const fs::path& work, StepContext& context) {
  const std::string fix = "check that LLVM_DISTRIBUTION_COMPONENTS names a whole toolchain, and "
                          "that this machine has a C and a C++ library";
  write_file(work / "main.c", c_program);
  write_file(work / "main.cpp", cxx_program);
  const Toolchain tools = llvm_toolchain_at(prefix, "");
  for (Trial& trial : trials(tools, work)) {
    if (contains(trial.commands.front().args, "-fprofile-generate"))
      trial.needs.push_back(runtime_library(tools, "profile"));
    if (!std::ranges::all_of(trial.needs, [](const fs::path& need) { return fs::exists(need); })) {
      context.warn("final/ is not a whole toolchain, so only a part of it was verified");
      continue;
    }
    for (const Command& command : trial.commands) {
      std::string printed;
      context.check(command, fix, {.on_line = [&](std::string_view line) { printed = line; }});
      if (command.args[0] == "./program" && printed != "42")
        throw failure("the new toolchain miscompiles: a program printed \"" + printed +
                          "\", not 42",
                      "run again without --bolt, then without --lto, to find the stage at fault",
                      {"built by: " + trial.commands.front().to_shell()});
    }
  }
}

} // namespace pgo_build
