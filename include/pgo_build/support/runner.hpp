// Running a command to its end.
#pragma once

#include "pgo_build/support/activity.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/process.hpp"

namespace pgo_build {

struct RunOptions {
  LineSink on_line;   ///< Each line of standard output and standard error.
  ByteSink on_stdout; ///< Takes standard output as data, away from `on_line` and from any log.
  std::optional<Seconds> timeout;
  std::function<void(const Process&)> on_tick; ///< Called about ten times a second.
  Activity* activity = nullptr;                ///< If it is given, it gets a look every few ms.
  bool fixed_addresses = false;                ///< See ProcessOptions.
  bool silent = false;                         ///< Likewise.
};

/// Runs commands. A step's runner also logs them and adds up what they consume.
class Runner {
public:
  virtual ~Runner() = default;

  /// Throws Interrupted, after stopping the command, if a signal asks for that.
  virtual ExitStatus run(const Command& command, const RunOptions& options);

  /// Like `run`, but a command that fails is an Error with the end of its output and `fix`.
  void check(const Command& command, const std::string& fix, RunOptions options = {});

  /// Hears of each command that has ended, even one that was interrupted.
  virtual void account(const ExitStatus& status);

  /// Lines that belong neither in a log nor in an error.
  std::function<bool(std::string_view line)> is_noise = [](std::string_view) { return false; };
};

/// The CPU seconds of this thread, and of all the commands that any Runner ran on it.
double cpu_seconds_of_thread();

/// The last lines of some output, and what they say about why a command failed.
class OutputTail {
public:
  void add(std::string_view line);
  /// The command, then the lines.
  [[nodiscard]] Strings evidence(const Command& command) const;
  /// Advice for a full disk or an out-of-memory kill if the output shows one, else `otherwise`.
  [[nodiscard]] std::string advice(const ExitStatus& status, const std::string& otherwise) const;
  /// For a command that failed: its evidence, that advice, and its kind.
  [[nodiscard]] Error error(const std::string& cause, const std::string& fix,
                            const Command& command, const ExitStatus& status) const;

private:
  [[nodiscard]] bool ran_out_of_memory(const ExitStatus& status) const;

  Strings lines_;
  std::string first_error_;
  bool disk_full_ = false;
  bool killed_ = false;
};

struct Captured {
  ExitStatus status;
  std::string out;
  std::string err;
};

/// Runs a command whose output is known to be small.
Captured capture(const Command& command);

} // namespace pgo_build
