// How a toolchain is timed when its pipeline has no benchmark.
#pragma once

#include "pgo_build/plan/request.hpp"

namespace pgo_build {

/// Gives such a request benchmarks that need no further build, unless --no-benchmark forbids it.
void time_against_stage1(Request& request);

} // namespace pgo_build
