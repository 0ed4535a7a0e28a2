// Reading the lists "train", "benchmark" and "check".
#pragma once

#include "pgo_build/pipeline/field.hpp"

namespace pgo_build {

constexpr std::size_t max_workloads = 10'000; ///< In one list.

/// The key of `list` decides which keys its workloads may have.
std::vector<Workload> read_workloads(const Field& list, const fs::path& base);

} // namespace pgo_build
