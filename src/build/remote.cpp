#include "pgo_build/build/remote.hpp"

#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/runner.hpp"

#include <fmt/format.h>
#include <thread>
#include <unistd.h>

namespace pgo_build {
namespace {

constexpr unsigned first_lld_with_distributor = 22;

bool can_distribute_lto(const Toolchain& compiler) {
  return compiler.is_clang() && compiler.major() >= first_lld_with_distributor;
}

/// Something that both sides must see alike.
struct Sight {
  std::string subject;
  std::string line; ///< For the shell. It prints what it sees.
};

/// A newer one may be a log that is being written. Each job checks its own source too.
fs::path oldest_file_in(const fs::path& folder) {
  std::map<fs::file_time_type, fs::path> by_date;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    if (is_plain_file(entry.path()))
      by_date.emplace(entry.last_write_time(), entry.path());
  return by_date.empty() ? folder : by_date.begin()->second;
}

std::vector<Sight> sights_of(const Plan& plan) {
  const Toolchain& compiler = plan.tools.compiler_of(StageKind::Stage1);
  const std::string cc = shell_quote(compiler.cc.string());
  const fs::path wrapper = real_path(plan.layout.launcher());
  return {{"the compiler, " + compiler.cc.string(), fmt::format("cksum <{0}; {0} --version", cc)},
          {"the C library's headers", fmt::format("echo '#include <stdlib.h>' | {} {} -E -xc -", cc,
                                                  shell_join(compiler.target_flags))},
          {"the program " + wrapper.string(),
           fmt::format("cksum <{0}; {0}", shell_quote(wrapper.string()))},
          {"the source folder, " + plan.request.source.string(),
           fmt::format("stat -c %Y {0}; cksum <{0}",
                       shell_quote(oldest_file_in(plan.request.source).string()))}};
}

/// A line for each sight. The script is new, so NFS may need a moment to show it.
Captured run_probe(Strings command, const fs::path& script) {
  append(command, {"/bin/sh", script});
  constexpr int attempts = 3;
  for (int attempt = 1;; ++attempt) {
    Captured seen = capture({.args = command});
    if (seen.status.ok() || attempt == attempts)
      return seen;
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

} // namespace

void find_remote_tools(const Request& request, Tools& tools) {
  const Strings& command = request.project.remote;
  if (command.empty())
    return;
  const fs::path program = find_program(command.front());
  tools.need(request, !program.empty(),
             "the program of --remote, " + command.front() + ", was not found", "install it");
  if (does_lto(request.pipeline.lto) &&
      (request.pipeline.lto != LtoMode::Thin || !can_distribute_lto(tools.compiler)))
    tools.notes.push_back(fmt::format("LTO's code generation stays on this machine: only ThinLTO "
                                      "with clang and lld {} or later can be sent to others.",
                                      first_lld_with_distributor));
}

void probe_remote(const Plan& plan) {
  const Strings& command = plan.request.project.remote;
  if (command.empty())
    return;
  const std::vector<Sight> sights = sights_of(plan);
  const fs::path script = plan.layout.remote_jobs() / fmt::format("probe-{}.sh", ::getpid());
  std::string text = "export LC_ALL=C\n";
  for (const Sight& sight : sights)
    text += fmt::format("echo \"saw $( ({}) 2>&1 </dev/null | cksum)\"\n", sight.line);
  write_file(script, text + "echo >>\"$0.written\"\n");
  const Captured there = run_probe(command, script);
  if (!there.status.ok())
    throw bad_input("--remote could not run a script in the out folder, and write there: it " +
                        there.status.describe(),
                    "give a command that runs its arguments, and an --out-dir that the other "
                    "machines have at the same path",
                    split(there.err, '\n'));
  const Strings here = split(run_probe({}, script).out, '\n');
  for (std::size_t i = 0; i < sights.size(); ++i)
    if (!contains(there.out, here.at(i) + "\n"))
      throw bad_input("the far side of --remote lacks " + sights[i].subject + ", or has another",
                      "give every machine the same one, at the same path");
}

Environment remote_environment(const Plan& plan) {
  Strings command = plan.request.project.remote;
  if (command.empty())
    return {};
  command.front() = find_program(command.front()); // A compile runs in another folder.
  return {{"PGO_BUILD_CC_REMOTE", shell_join(command)},
          {"PGO_BUILD_CC_REMOTE_DIR", plan.layout.remote_jobs()},
          {"PGO_BUILD_CC_REMOTE_JOBS", std::to_string(plan.request.build_jobs)},
          {"PGO_BUILD_CC_LOCAL_JOBS", std::to_string(plan.request.jobs)},
          {"PGO_BUILD_CC_STATS", plan.layout.parse_counts()}};
}

Strings distributor_flags(const Plan& plan) {
  if (plan.request.project.remote.empty() || !can_distribute_lto(plan.tools.compiler))
    return {};
  return {"-fthinlto-distributor=" + plan.layout.launcher().string(),
          "-Xthinlto-distributor=--thinlto"};
}

} // namespace pgo_build
