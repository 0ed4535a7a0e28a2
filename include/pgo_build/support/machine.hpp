// What this machine, or the container in it, has to give.
#pragma once

#include "pgo_build/support/files.hpp"

#include <cstdint>

namespace pgo_build {

inline constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

/// Those that it may run on, within its control group's quota.
unsigned usable_cores();
/// The lowest limit of a control group and of those above it, given the text of /proc/self/cgroup.
std::uint64_t group_memory_limit(std::string_view membership, const fs::path& mount);
/// The least that such a group may still allocate. Cached files do not count as used.
std::uint64_t group_free_memory(std::string_view membership, const fs::path& mount);
/// The same for its quota of processor time, in whole cores.
unsigned group_cpu_limit(std::string_view membership, const fs::path& mount);
/// The physical memory, or the control group's limit if that is lower. The same from run to run.
std::uint64_t total_memory();
/// What could be allocated right now without swapping.
std::uint64_t available_memory();

} // namespace pgo_build
