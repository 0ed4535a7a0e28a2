#include "pgo_build/buildsys/cmake/fetched.hpp"

#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/support/runner.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// The user may have moved it, or turned the sharing off.
fs::path fetch_folder(const Plan& plan) {
  const std::string given = user_invocation(plan.request, plan.tools, StageKind::Optimized)
                                .value("PGO_BUILD_FETCH_DIR")
                                .value_or("");
  return given.empty() ? plan.layout.fetched() : fs::path(given);
}

/// The commit with which git's answer starts; empty if git fails or has none.
std::string ask_for_commit(const fs::path& checkout, const Strings& args) {
  constexpr Seconds patience(20);
  Command command{
      .args = {"git", "--git-dir=.git"}, .cwd = checkout, .env = {{"GIT_TERMINAL_PROMPT", "0"}}};
  append(command.args, args);
  std::string answer;
  const ExitStatus status =
      Runner().run(command, {.on_stdout = [&](std::string_view bytes) { answer += bytes; },
                             .timeout = patience});
  return status.ok() ? answer.substr(0, answer.find_first_of("\t\n")) : "";
}

} // namespace

fs::path followed_branches_file(const Plan& plan) { return fetch_folder(plan) / "moved"; }

Strings follow_fetched_branches(const Plan& plan) {
  Strings notes;
  std::error_code absent;
  for (const fs::path& file : Paths(fs::directory_iterator(fetch_folder(plan), absent), {})) {
    const fs::path checkout = fs::path(file).replace_extension();
    if (file.extension() != ".git-tag" || !fs::exists(checkout / ".git"))
      continue;
    std::string branch = read_file(file);
    if (constexpr std::string_view remote = "origin/"; branch.starts_with(remote))
      branch.erase(0, remote.size());
    const std::string fetched =
        ask_for_commit(checkout, {"rev-parse", "--verify", "-q", "refs/remotes/origin/" + branch});
    if (fetched.empty()) // A tag or a commit.
      continue;
    const std::string newest =
        ask_for_commit(checkout, {"ls-remote", "origin", "refs/heads/" + branch});
    if (newest.empty()) {
      const std::string folder = checkout.filename();
      notes.push_back(fmt::format("The branch {} of {} cannot be reached, so it stays at {}.",
                                  branch, folder.substr(0, folder.rfind('-')),
                                  fetched.substr(0, 12)));
    } else if (newest != fetched) {
      const fs::path moves = followed_branches_file(plan);
      write_file(moves, (fs::exists(moves) ? read_file(moves) : "") + newest + "\n");
      write_file(checkout.string() + ".outdated", "");
    }
  }
  return notes;
}

} // namespace pgo_build
