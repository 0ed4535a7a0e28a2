// Runs the jobs of one call, and keeps the journal.
#include "pgo_build/journal/vouchers.hpp"
#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/launch.hpp"
#include "pgo_build/support/command.hpp"
#include "pgo_build/wrapper/kept_object.hpp"

#include <fcntl.h>
#include <sys/file.h>

namespace pgo_build {
namespace {

/// Returns the exit code, unless the command replaces this process.
int start_job(const JournalEntry& entry, const WrapperCall& call) {
  if (!entry.source.empty() && !call.is_plain)
    return launch_compile(entry.launcher, entry.args);
  Strings command = entry.launcher;
  append(command, entry.args);
  become(command);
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

/// Waits for one of `count` locks, which is held until the result is closed.
Descriptor take_slot(unsigned count, const Journal& journal) {
  for (unsigned slot = 1; slot <= count; ++slot) {
    Descriptor file(journal.folder() / (std::to_string(slot) + ".lock"), O_RDWR | O_CREAT);
    if (::flock(file.get(), slot == count ? LOCK_EX : LOCK_EX | LOCK_NB) == 0)
      return file;
  }
  return {};
}

int run_job(Job job, const WrapperCall& call, const Journal& journal) {
  JournalEntry& entry = job.entry;
  if (entry.output.empty())
    return start_job(entry, call);
  if (keep_output(job, journal))
    return 0;
  fs::remove(journal.depfile_of(entry.output));
  journal.write(entry);
  std::optional<KeptObject> kept;
  if (!job.compiler.empty())
    kept.emplace(job, journal);
  if (!kept || !kept->restore()) {
    const Descriptor slot = take_slot(job.slots, journal);
    if (const int status = run_forked([&] { return start_job(entry, call); }); status != 0)
      return exit_code_like({status});
    if (kept)
      kept->keep();
  }
  link_depfile(job.depfile, journal.depfile_of(entry.output));
  entry.succeeded = true;
  journal.write(entry);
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
