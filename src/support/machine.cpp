#include "pgo_build/support/machine.hpp"

#include <algorithm>
#include <sched.h>

namespace pgo_build {
namespace {

std::uint64_t meminfo_bytes(std::string_view field) {
  for (const std::string& line : split(read_file("/proc/meminfo"), '\n'))
    if (line.starts_with(field))
      return parse_unsigned(split(line, ' ').at(1)).value_or(0) * 1024;
  return 0;
}

} // namespace

unsigned usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::uint64_t group_memory_limit(std::string_view membership, const fs::path& mount) {
  std::uint64_t bytes = UINT64_MAX;
  for (const std::string& line : split(membership, '\n')) {
    const bool unified = line.starts_with("0::/");
    if (!unified && !contains(line, ":memory:/"))
      continue;
    fs::path folder = unified ? mount : mount / "memory";
    Strings levels = split(line.substr(line.find('/')), '/');
    levels.insert(levels.begin(), ".");
    for (const std::string& level : levels) {
      folder /= level;
      const fs::path file = folder / (unified ? "memory.max" : "memory.limit_in_bytes");
      if (std::error_code hidden; fs::exists(file, hidden))
        bytes = std::min(bytes, parse_unsigned(trim(read_file(file))).value_or(bytes));
    }
  }
  return bytes;
}

std::uint64_t total_memory() {
  const fs::path membership = "/proc/self/cgroup";
  return std::min(
      meminfo_bytes("MemTotal:"),
      group_memory_limit(fs::exists(membership) ? read_file(membership) : "", "/sys/fs/cgroup"));
}

std::uint64_t available_memory() {
  return std::min(total_memory(), meminfo_bytes("MemAvailable:"));
}

} // namespace pgo_build
