#include "pgo_build/support/git.hpp"

#include "pgo_build/support/runner.hpp"

namespace pgo_build {

std::string git_revision(const fs::path& folder) {
  if (find_program("git").empty())
    return "";
  const Captured commit =
      capture({.args = {"git", "rev-parse", "--verify", "HEAD"}, .cwd = folder});
  if (!commit.status.ok())
    return "";
  // `git describe --dirty` would rewrite the user's index.
  const Captured changes = capture(
      {.args = {"git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"},
       .cwd = folder});
  return std::string(trim(commit.out)) + (changes.out.empty() ? "" : "-dirty");
}

} // namespace pgo_build
