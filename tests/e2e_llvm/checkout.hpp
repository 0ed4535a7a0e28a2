// A copy of the miniature monorepo, and runs of pgo-build on it.
#pragma once

#include "harness/project.hpp"
#include "pgo_build/support/quote.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {

struct Checkout {
  explicit Checkout(const std::string& folder = "llvm-project") : root(scratch / folder) {
    fs::copy(checkout_path("tests/fixtures/mini-llvm"), root, fs::copy_options::recursive);
  }

  /// Runs in the checkout's root, as the script's users do.
  [[nodiscard]] Ran run(const Strings& args) const {
    Command command{.args = {built_program("pgo-build"), "--llvm-dir", ".", "--out-dir", out},
                    .cwd = root,
                    .env = {{"CC", llvm_tool(19, "clang")}, {"GITHUB_STEP_SUMMARY", ""}}};
    if (!timed)
      command.args.emplace_back("--no-benchmark");
    append(command.args, args);
    return run_program(command, out);
  }

  Scratch scratch;
  fs::path root;
  fs::path out = scratch / "out";
  bool timed = false; ///< Timings bring warnings that depend on the machine's load.
};

/// The commands of a dry run, with the out folder spelled OUT.
class DryRun {
public:
  DryRun(const Checkout& checkout, Strings args) {
    args.emplace_back("--dry-run");
    const Ran result = checkout.run(args);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    text = replace_all(result.out, checkout.out.string(), "OUT");
    notes = result.err;
  }

  /// The words of the commands that run `program` in a stage's folder.
  [[nodiscard]] Strings words(const std::string& stage, const std::string& program) const {
    Strings all;
    for (const std::string& line : split(text, '\n'))
      if (line.ends_with("` in OUT/" + stage))
        if (const Strings words = shell_split(line.substr(9, line.rfind('`') - 9));
            contains(words, program))
          append(all, words);
    return all;
  }
  [[nodiscard]] Strings configure(const std::string& stage) const { return words(stage, "-G"); }

  std::string text;
  std::string notes;
};

inline std::string installed_llvm() { return llvm_tool(19, "clang").parent_path().parent_path(); }

} // namespace pgo_build::test
