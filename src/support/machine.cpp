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

/// The folders of this process's control group for one controller, and of the groups above it.
Paths groups_of(std::string_view membership, const fs::path& mount, const std::string& controller) {
  Paths folders;
  for (const std::string& line : split(membership, '\n')) {
    const bool unified = line.starts_with("0::/");
    const Strings fields = split(line, ':');
    if (!unified && (fields.size() < 3 || !contains(split(fields[1], ','), controller)))
      continue;
    folders.push_back(unified ? mount : mount / controller);
    for (const std::string& level : split(line.substr(line.find('/')), '/'))
      folders.push_back(folders.back() / level);
  }
  return folders;
}

/// The numbers in a file of a control group; none if it is hidden, and none for "max" or -1.
std::vector<std::uint64_t> numbers_in(const fs::path& file) {
  std::vector<std::uint64_t> numbers;
  if (std::error_code hidden; fs::exists(file, hidden))
    for (const std::string& word : split(trim(read_file(file)), ' '))
      if (const auto number = parse_unsigned(word))
        numbers.push_back(*number);
  return numbers;
}

std::uint64_t memory_limit_of(const fs::path& group) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"})
    if (const std::vector<std::uint64_t> limit = numbers_in(group / name); !limit.empty())
      return limit.front();
  return UINT64_MAX;
}

std::uint64_t memory_used_by(const fs::path& group) {
  if (std::error_code hidden; fs::exists(group / "memory.stat", hidden))
    for (const std::string& line : split(read_file(group / "memory.stat"), '\n'))
      if (line.starts_with("anon ") || line.starts_with("total_rss "))
        return parse_unsigned(line.substr(line.find(' ') + 1)).value_or(0);
  return 0;
}

std::string own_groups() {
  const fs::path membership = "/proc/self/cgroup";
  return fs::exists(membership) ? read_file(membership) : "";
}

} // namespace

unsigned group_cpu_limit(std::string_view membership, const fs::path& mount) {
  std::uint64_t cores = UINT32_MAX;
  for (const fs::path& folder : groups_of(membership, mount, "cpu")) {
    std::vector<std::uint64_t> quota_and_period;
    for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"})
      std::ranges::copy(numbers_in(folder / name), std::back_inserter(quota_and_period));
    if (quota_and_period.size() == 2 && quota_and_period[1] > 0)
      cores =
          std::min(cores, (quota_and_period[0] + quota_and_period[1] - 1) / quota_and_period[1]);
  }
  return static_cast<unsigned>(std::max<std::uint64_t>(cores, 1));
}

unsigned usable_cores() {
  cpu_set_t cores;
  const unsigned allowed =
      ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return std::min(allowed, group_cpu_limit(own_groups(), "/sys/fs/cgroup"));
}

std::uint64_t group_memory_limit(std::string_view membership, const fs::path& mount) {
  std::uint64_t bytes = UINT64_MAX;
  for (const fs::path& folder : groups_of(membership, mount, "memory"))
    bytes = std::min(bytes, memory_limit_of(folder));
  return bytes;
}

std::uint64_t group_free_memory(std::string_view membership, const fs::path& mount) {
  std::uint64_t bytes = UINT64_MAX;
  for (const fs::path& folder : groups_of(membership, mount, "memory")) {
    const std::uint64_t limit = memory_limit_of(folder);
    bytes = std::min(bytes, limit - std::min(limit, memory_used_by(folder)));
  }
  return bytes;
}

std::uint64_t total_memory() {
  return std::min(meminfo_bytes("MemTotal:"), group_memory_limit(own_groups(), "/sys/fs/cgroup"));
}

std::uint64_t available_memory() {
  return std::min(group_free_memory(own_groups(), "/sys/fs/cgroup"),
                  meminfo_bytes("MemAvailable:"));
}

} // namespace pgo_build
