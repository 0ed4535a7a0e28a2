#include "pgo_build/support/descendants.hpp"

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <unistd.h>

namespace pgo_build {
namespace {

using ProcessTest = std::function<bool(int pid, const fs::path& folder)>;

/// Names by process id. A process may vanish or be unreadable at any point, which is no error.
std::map<int, std::string> find_processes(const ProcessTest& wanted) {
  std::map<int, std::string> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const int pid = static_cast<int>(parse_unsigned(entry.path().filename().string()).value_or(0));
    if (pid != 0 && pid != ::getpid() && wanted(pid, entry.path()))
      std::getline(std::ifstream(entry.path() / "comm"), found[pid]);
  }
  return found;
}

/// Empty if the process is gone or belongs to another user.
std::string read_process_file(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// The user time in this field of a process's status, and the system time in the next.
double seconds_in_status(int pid, std::size_t field) {
  const std::string line = read_process_file("/proc/" + std::to_string(pid) + "/stat");
  const Strings fields = split(line.substr(line.rfind(')') + 1), ' ');
  if (fields.size() < field)
    return 0;
  const std::uint64_t ticks =
      parse_unsigned(fields[field - 3]).value_or(0) + parse_unsigned(fields[field - 2]).value_or(0);
  return static_cast<double>(ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

/// True for a live process that has an environment, or is between two programs, or is exiting.
bool may_have_environment(const fs::path& folder) {
  constexpr std::uint64_t kernel_thread = 0x200000;
  const std::string line = read_process_file(folder / "stat");
  const Strings fields = split(line.substr(line.rfind(')') + 1), ' ');
  // By the numbers of proc(5), where the name is field 2.
  const auto field = [&](std::size_t number) { return fields[number - 3]; };
  if (fields.size() < 49 || field(3) == "Z" || field(3) == "X" ||
      (parse_unsigned(field(9)).value_or(0) & kernel_thread) != 0)
    return false;
  const bool has_program = field(26) != "0";
  return !has_program || field(50) != field(51);
}

/// The kernel shows none during exec and exit, so this waits for either to finish.
std::string environment_of(const fs::path& folder) {
  for (const Stopwatch waited;; std::this_thread::sleep_for(Seconds(0.001))) {
    std::string text = read_process_file(folder / "environ");
    if (!text.empty() || !may_have_environment(folder) || waited.elapsed() >= Seconds(1))
      return text;
  }
}

/// Sends `signal` once to each wanted process. True if all are gone within `limit`.
bool signal_until_gone(const ProcessTest& wanted, int signal, Seconds limit) {
  std::map<int, bool> signalled;
  for (const Stopwatch waited;; std::this_thread::sleep_for(Seconds(0.02))) {
    const auto left = find_processes(wanted);
    if (left.empty() || waited.elapsed() >= limit)
      return left.empty();
    for (const auto& [pid, name] : left)
      if (signal != 0 && !std::exchange(signalled[pid], true) && ::kill(pid, signal) == 0)
        ::kill(pid, SIGCONT);
  }
}

Strings end_processes(const ProcessTest& wanted, Seconds patience) {
  Strings names;
  if (signal_until_gone(wanted, 0, patience))
    return names;
  for (const auto& [pid, name] : find_processes(wanted))
    append_new(names, {name});
  if (!signal_until_gone(wanted, SIGTERM, Seconds(1)))
    signal_until_gone(wanted, SIGKILL, Seconds(10));
  return names;
}

} // namespace

Strings end_descendants(const std::string& mark, Seconds patience) {
  const auto is_marked = [start = owner_variable + ("=" + mark)](int, const fs::path& folder) {
    std::istringstream variables(environment_of(folder));
    for (std::string variable; std::getline(variables, variable, '\0');)
      if (variable.starts_with(start))
        return true;
    return false;
  };
  return end_processes(is_marked, patience);
}

Strings end_group(int group, Seconds patience) {
  const auto is_live_member = [group](int pid, const fs::path& folder) {
    std::error_code dead; // A zombie stays in its group, but has no working folder.
    return ::getpgid(pid) == group && !fs::read_symlink(folder / "cwd", dead).empty();
  };
  return ::kill(-group, 0) == 0 ? end_processes(is_live_member, patience) : Strings();
}

ChildrenTime children_time(int pid) {
  ChildrenTime time{.ended = seconds_in_status(pid, 16)};
  const std::string id = std::to_string(pid);
  for (const std::string& word :
       split(read_process_file("/proc/" + id + "/task/" + id + "/children"), ' ')) {
    const int child = static_cast<int>(parse_unsigned(word).value_or(0));
    const ChildrenTime below = children_time(child);
    time.running += seconds_in_status(child, 14) + below.ended + below.running;
  }
  return time;
}

} // namespace pgo_build
