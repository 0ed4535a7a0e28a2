#include "pgo_build/support/descendants.hpp"

#include <csignal>
#include <fstream>
#include <thread>
#include <unistd.h>

namespace pgo_build {
namespace {

/// Names by process id. A process may vanish or be unreadable at any point, which is no error.
std::map<int, std::string> marked_processes(const std::string& mark) {
  const std::string wanted = owner_variable + ("=" + mark);
  std::map<int, std::string> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const int pid = static_cast<int>(parse_unsigned(entry.path().filename().string()).value_or(0));
    if (pid == 0 || pid == ::getpid())
      continue;
    std::ifstream variables(entry.path() / "environ");
    for (std::string variable; std::getline(variables, variable, '\0');)
      if (variable.starts_with(wanted))
        std::getline(std::ifstream(entry.path() / "comm"), found[pid]);
  }
  return found;
}

/// Sends `signal` once to each marked process. True if all are gone within `limit`.
bool signal_until_gone(const std::string& mark, int signal, Seconds limit) {
  std::map<int, bool> signalled;
  for (const Stopwatch waited;; std::this_thread::sleep_for(Seconds(0.02))) {
    const auto left = marked_processes(mark);
    if (left.empty() || waited.elapsed() >= limit)
      return left.empty();
    for (const auto& [pid, name] : left)
      if (signal != 0 && !std::exchange(signalled[pid], true) && ::kill(pid, signal) == 0)
        ::kill(pid, SIGCONT);
  }
}

} // namespace

Strings end_descendants(const std::string& mark, Seconds patience) {
  Strings names;
  if (signal_until_gone(mark, 0, patience))
    return names;
  for (const auto& [pid, name] : marked_processes(mark))
    append_new(names, {name});
  if (!signal_until_gone(mark, SIGTERM, Seconds(1)))
    signal_until_gone(mark, SIGKILL, Seconds(10));
  return names;
}

} // namespace pgo_build
