// Child processes: started in a group of their own, read as they write, and never left behind.
#pragma once

#include "pgo_build/support/command.hpp"

#include <array>
#include <chrono>

namespace pgo_build {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
public:
  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct ProcessOptions {
  ByteSink on_output;           ///< Standard output; standard error too, unless `on_error` is set.
  ByteSink on_error;            ///< Standard error.
  bool fixed_addresses = false; ///< Turn address randomization off, where the system allows it.
  bool silent = false;          ///< Both streams are /dev/null, so that reading them costs no time.
};

class Process {
public:
  /// Throws if the program cannot be started.
  Process(const Command& command, ProcessOptions options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the group if the process still runs.
  ~Process();

  /// Delivers output until the process ends or `limit` passes. True once it has ended.
  bool wait_for(Seconds limit);
  /// SIGTERM to the group; after `grace`, SIGKILL.
  void stop(Seconds grace);
  void signal_group(int signal) const;

  [[nodiscard]] int pid() const { return pid_; }
  /// Valid once `wait_for` has returned true.
  [[nodiscard]] const ExitStatus& status() const { return status_; }

private:
  bool deliver_output(int timeout_ms);
  bool reap(int flags);

  std::array<ByteSink, 2> sinks_;
  std::array<Descriptor, 2> pipes_;
  Descriptor exit_event_;
  int pid_ = -1;
  bool ended_ = false;
  Stopwatch stopwatch_;
  ExitStatus status_;
};

} // namespace pgo_build
