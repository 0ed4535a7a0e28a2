// What this machine, or the container in it, has to give.
#pragma once

#include <cstdint>

namespace pgo_build {

inline constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

unsigned usable_cores();
/// The physical memory, or the control group's limit if that is lower. The same from run to run.
std::uint64_t total_memory();
/// What could be allocated right now without swapping.
std::uint64_t available_memory();

} // namespace pgo_build
