// Records the counters of clang's instrumentation, together with caches/profile_runtime.c.
#pragma once

#include "pgo_build/workload/train.hpp"

namespace pgo_build {

RecorderMaker clang_counter_recorder(const Plan& plan);

} // namespace pgo_build
