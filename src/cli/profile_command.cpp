#include "pgo_build/cli/commands.hpp"
#include "pgo_build/pgo/stored.hpp"
#include "pgo_build/profile/comparison.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

#include <iostream>

namespace pgo_build {
namespace {

/// The llvm-profdata of the chosen compiler; else the installed ones that we support, newest first.
/// Never empty, since some kinds of profile need none.
Paths profdata_candidates(const std::string& compiler) {
  constexpr unsigned oldest_supported = 19;
  if (!compiler.empty())
    return {probe_toolchain(compiler).profdata};
  Paths tools = installed_llvm_tools("llvm-profdata");
  while (tools.size() > 1 && major_of(tool_version(tools.back())) < oldest_supported)
    tools.pop_back();
  return tools.empty() ? Paths{fs::path()} : tools;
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
  // No compiler reads a newer format than its own, so the oldest tool that reads the inputs writes.
  for (Paths tools = profdata_candidates(given.compiler);; tools.pop_back()) {
    try {
      merge_profiles(inputs, given.output, {runner, tools.back()}, given.text);
      return 0;
    } catch (const Error&) {
      if (tools.size() == 1)
        throw;
    }
  }
}

int run_command(const ShowArguments& given) {
  if (given.file.empty())
    throw bad_input("profile show needs a file", "write pgo-build profile show FILE [--json]");
  Runner runner;
  std::cout << show_profile(profile_in(given.file),
                            {runner, profdata_candidates(given.compiler).front()}, given.json);
  return 0;
}

int run_command(const DiffArguments& given) {
  if (given.a.empty() || given.b.empty())
    throw bad_input("profile diff needs two profiles", "write pgo-build profile diff A B [--json]");
  Runner runner;
  std::cout << show_difference(diff_profiles(profile_in(given.a), profile_in(given.b),
                                             {runner, profdata_candidates(given.compiler).front()}),
                               given.json);
  return 0;
}

} // namespace pgo_build
