// Runs the jobs of one call, and keeps the journal.
#include "pgo_build/journal/vouchers.hpp"
#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/launch.hpp"
#include "pgo_build/support/command.hpp"
#include "pgo_build/support/flag_kinds.hpp"
#include "pgo_build/wrapper/kept_object.hpp"
#include "pgo_build/wrapper/remote.hpp"
#include "pgo_build/wrapper/slots.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

CompilerRun as_compiler_run(const JournalEntry& entry, const WrapperCall& call) {
  return {.launcher = entry.launcher,
          .args = entry.args,
          .uses_parse_cache = !entry.source.empty() && !call.is_plain};
}

/// The far side shares the tree, but neither the processor nor /tmp.
bool can_run_remotely(const JournalEntry& entry, const Journal& journal) {
  return fs::is_regular_file(entry.source) && journal.shortened(entry.output).is_relative() &&
         std::ranges::none_of(with_response_files_expanded(entry.args), names_this_processor);
}

/// Returns the exit code.
int run_where_it_belongs(const Job& job, const WrapperCall& call, const Journal& journal) {
  CompilerRun run = as_compiler_run(job.entry, call);
  const RemoteSettings remote = read_remote_settings();
  if (!remote.command.empty() && can_run_remotely(job.entry, journal)) {
    run.inputs = {job.entry.source};
    run.outputs = {job.entry.output};
    if (!job.depfile.empty())
      run.outputs.push_back(job.depfile);
    return run_remotely(run, remote);
  }
  const unsigned most = job.slots == 0 || remote.local_jobs == 0
                            ? std::max(job.slots, remote.local_jobs)
                            : std::min(job.slots, remote.local_jobs);
  const Descriptor slot = take_slot(most, journal.folder());
  return exit_code_like({run_forked([&] {
    if (job.entry.kind == JobKind::Compile)
      tune_compilers_allocator();
    return run.start_here();
  })});
}

/// Ninja deletes a depfile once it has read it, so the journal has a second name for it.
void link_depfile(const fs::path& from, const fs::path& to) {
  if (!from.empty() && !to.empty() && is_plain_file(from) && !fs::exists(to))
    fs::create_hard_link(from, to);
}

/// True if the output needed only a new date.
bool keep_output(const Job& job, const Journal& journal) {
  JournalEntry done = job.entry;
  done.succeeded = true;
  const Vouchers vouchers{journal, environment(vouchers_variable)};
  if (job.has_more_outputs || !vouchers.cover(done.output) || journal.find(done.output) != done)
    return false;
  link_depfile(journal.depfile_of(done.output), job.depfile);
  touch(done.output);
  return true;
}

int run_job(const Job& job, const WrapperCall& call, const Journal& journal) {
  const JournalEntry& entry = job.entry;
  if (entry.output.empty())
    return as_compiler_run(entry, call).start_here();
  if (keep_output(job, journal))
    return 0;
  journal.begin(entry);
  std::optional<KeptObject> kept;
  if (!job.compiler.empty())
    kept.emplace(job, journal);
  if (!kept || !kept->restore()) {
    if (const int code = run_where_it_belongs(job, call, journal); code != 0)
      return code;
    if (kept)
      kept->keep();
  }
  link_depfile(job.depfile, journal.depfile_of(entry.output));
  journal.mark_succeeded(entry.output);
  return 0;
}

} // namespace

int run_jobs(const WrapperCall& call) {
  if (call.tree.empty() || is_behind_ccache())
    return launch_compile(call.launcher, call.command);
  const Journal journal(call.tree);
  for (const Job& job : jobs_for(call, journal))
    if (const int code = run_job(job, call, journal); code != 0)
      return code;
  return 0;
}

} // namespace pgo_build
