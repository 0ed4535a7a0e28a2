#include "pgo_build/support/git.hpp"

#include "pgo_build/support/runner.hpp"

namespace pgo_build {

std::string git_revision(const fs::path& folder) {
  if (find_program("git").empty())
    return "";
  const Captured described =
      capture({.args = {"git", "describe", "--always", "--dirty", "--abbrev=64", "--exclude=*"},
               .cwd = folder});
  return described.status.ok() ? std::string(trim(described.out)) : "";
}

} // namespace pgo_build
