#include "pgo_build/cli/commands.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

#include <iostream>

namespace pgo_build {
namespace {

/// The llvm-profdata of the compiler that a build would use, so that it can read the result.
fs::path choose_profdata(const std::string& compiler) {
  if (!compiler.empty())
    return probe_toolchain(compiler).profdata;
  if (const std::string cc = environment("CC"); !cc.empty())
    if (fs::path own = probe_toolchain(cc).profdata; !own.empty())
      return own;
  const Paths installed = installed_llvm_tools("llvm-profdata");
  return installed.empty() ? fs::path() : installed.front();
}

} // namespace

int run_command(const MergeArguments& given) {
  std::vector<WeightedInput> inputs;
  for (const std::string& text : given.weighted_inputs)
    inputs.push_back(parse_weighted_input(text));
  for (const fs::path& path : given.inputs)
    inputs.push_back({1, path});
  if (inputs.empty() || given.output.empty())
    throw bad_input(
        "profile merge needs inputs and an output",
        "write pgo-build profile merge [--weighted-input=WEIGHT,FILE]... [FILE|DIR]... -o OUT");
  Runner runner;
  merge_profiles(inputs, given.output, {runner, choose_profdata(given.compiler)}, given.text);
  return 0;
}

int run_command(const ShowArguments& given) {
  if (given.file.empty())
    throw bad_input("profile show needs a file", "write pgo-build profile show FILE [--json]");
  Runner runner;
  std::cout << show_profile(given.file, {runner, choose_profdata(given.compiler)}, given.json);
  return 0;
}

} // namespace pgo_build
