// What the tests of every kind of profile share.
#pragma once

#include "harness/scratch.hpp"
#include "pgo_build/profile/profile.hpp"
#include "pgo_build/support/error.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace pgo_build::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

class CountingRunner : public Runner {
public:
  ExitStatus run(const Command& command, const RunOptions& options) override {
    ++commands;
    return Runner::run(command, options);
  }
  int commands = 0;
};

class ProfileTest : public testing::Test {
protected:
  using Counts = std::map<std::string, std::uint64_t>;

  /// The bytes of the merged file, which stays at `merged`.
  std::string merge(const std::vector<WeightedInput>& inputs, bool text = false) {
    merge_profiles(inputs, merged, tools, text);
    return fs::is_directory(merged) ? "" : read_file(merged);
  }

  /// The message of a merge that must be bad input and leave no output.
  std::string refusal(const std::vector<WeightedInput>& inputs, bool text = false) {
    const fs::path output = scratch / "refused";
    try {
      merge_profiles(inputs, output, tools, text);
    } catch (const Error& error) {
      EXPECT_EQ(error.code, ExitCode::BadInput) << error.render();
      EXPECT_FALSE(fs::exists(output));
      return error.render();
    }
    fs::remove_all(output);
    return "accepted";
  }

  Counts counts(const fs::path& profile) {
    Counts result;
    for_each_function(profile, tools,
                      [&](const FunctionCounts& found) { result[found.name] += found.count; });
    return result;
  }

  /// Runs a program in the scratch folder.
  std::string run(Strings args, Environment env = {}) {
    return output_of({std::move(args), scratch.path(), std::move(env)});
  }

  Scratch scratch;
  fs::path merged = scratch / "merged";
  CountingRunner runner;
  ProfileTools tools{runner, llvm_tool(19, "llvm-profdata")};
};

} // namespace pgo_build::test
