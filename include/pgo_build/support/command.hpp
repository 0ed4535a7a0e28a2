// A command as a value, and how it ended.
#pragma once

#include "pgo_build/support/files.hpp"

#include <map>

namespace pgo_build {

using Environment = std::map<std::string, std::string>;

struct Command {
  Strings args;        ///< The program, as a path or a name on PATH, and its arguments.
  fs::path cwd;        ///< Empty: this process's own.
  Environment env;     ///< Added to this process's environment.
  fs::path stdin_file; ///< Empty: /dev/null.
  /// If not 0, the process starts with this as its soft RLIMIT_LOCKS. Linux ignores that limit, and
  /// children inherit it, so it tells them where counts go even after they clear their environment.
  std::uint64_t recording = 0;
  Paths writable; ///< If there are any, it can write only below these, where the kernel allows.

  /// A line for /bin/sh that does the same, once in `cwd`.
  [[nodiscard]] std::string to_shell() const;
  /// The same for a log or a message: of a variable that may be the user's, only the name.
  [[nodiscard]] std::string to_log() const;
};

/// What a process and the children it waited for consumed.
struct Usage {
  double cpu_seconds = 0;
  std::uint64_t max_rss_bytes = 0; ///< Of the largest single process.

  void add(const Usage& other);
};

struct ExitStatus {
  int code = 0;   ///< Meaningful when `signal` is 0.
  int signal = 0; ///< The signal that ended the process.
  bool timed_out = false;
  double wall_seconds = 0;
  Usage usage;

  [[nodiscard]] bool ok() const { return code == 0 && signal == 0 && !timed_out; }
  /// Such as "exited with status 2" or "was killed by signal 9 (Killed)".
  [[nodiscard]] std::string describe() const;
};

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

/// The executable that `name` means to a shell, made absolute; empty if there is none.
fs::path find_program(const std::string& name,
                      const std::string& search_path = environment("PATH"));

} // namespace pgo_build
