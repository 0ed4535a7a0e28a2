#include "pgo_build/support/machine.hpp"

#include "pgo_build/support/files.hpp"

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

std::uint64_t total_memory() {
  std::uint64_t bytes = meminfo_bytes("MemTotal:");
  for (const char* limit :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (fs::exists(limit))
      bytes = std::min(bytes, parse_unsigned(trim(read_file(limit))).value_or(bytes));
  return bytes;
}

std::uint64_t available_memory() {
  return std::min(total_memory(), meminfo_bytes("MemAvailable:"));
}

} // namespace pgo_build
