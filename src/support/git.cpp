#include "pgo_build/support/git.hpp"

#include "pgo_build/support/runner.hpp"

namespace pgo_build {

std::string ask_git(const fs::path& folder, const Strings& args) {
  if (find_program("git").empty())
    return "";
  // With its locks, even a question may rewrite the user's index.
  Command command{.args = {"git", "--no-optional-locks"}, .cwd = folder};
  append(command.args, args);
  const Captured answer = capture(command);
  return answer.status.ok() ? std::string(trim(answer.out)) : "";
}

std::string git_revision(const fs::path& folder) {
  const std::string commit = ask_git(folder, {"rev-parse", "--verify", "HEAD"});
  const bool is_dirty = !commit.empty() &&
                        !ask_git(folder, {"status", "--porcelain", "--untracked-files=no"}).empty();
  return commit + (is_dirty ? "-dirty" : "");
}

} // namespace pgo_build
