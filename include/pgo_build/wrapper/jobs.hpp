// From the command that a build gives to those that pgo-build-cc runs.
#pragma once

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/wrapper/call.hpp"

namespace pgo_build {

/// One command, with the stage's flags.
struct Job {
  JournalEntry entry;            ///< Without an output, it stays out of the journal.
  fs::path depfile;              ///< Where the command lists what it read; may be empty.
  bool has_more_outputs = false; ///< It deals in C++20 modules, whose files the journal lacks.
  std::string compiler;          ///< Its hash, if a copy of the object is kept.
  unsigned slots = 0;            ///< If not 0, only so many such jobs may run at once.
};

/// There are several if an inner build gives several sources at once, or compiles and links in one
/// command. Each object then has a name, which a profile and its audit need.
std::vector<Job> jobs_for(const WrapperCall& call, const Journal& journal);

/// Runs them in turn and keeps the journal. Returns the exit code.
int run_jobs(const WrapperCall& call);

} // namespace pgo_build
