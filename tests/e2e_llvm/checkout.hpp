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
    append(command.args, args);
    return run_program(command, out);
  }

  Scratch scratch;
  fs::path root;
  fs::path out = scratch / "out";
};

inline std::string installed_llvm() { return llvm_tool(19, "clang").parent_path().parent_path(); }

} // namespace pgo_build::test
