// Runs a compile on another machine that shares the file system, through the command of --remote.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// What pgo-build says through the environment.
struct RemoteSettings {
  Strings command; ///< Empty: everything runs here.
  fs::path folder; ///< For the jobs' files.
  unsigned jobs = 1;
  unsigned local_jobs = 0; ///< 0: no bound.
};

RemoteSettings read_remote_settings();

/// One run of a compiler, in the current folder.
struct CompilerRun {
  Strings launcher;
  Strings args;
  bool uses_parse_cache = false;
  Paths inputs; ///< The far side waits until it sees these as this side does.
  Paths outputs;

  /// Returns the exit code, unless the compiler replaces this process.
  [[nodiscard]] int start_here() const;
};

/// A job that is lost is sent once more, and then run here. Returns the compiler's exit code.
int run_remotely(const CompilerRun& run, const RemoteSettings& settings);

/// The far side: `pgo-build-cc --job FILE`.
int serve_job(const fs::path& file);

} // namespace pgo_build
