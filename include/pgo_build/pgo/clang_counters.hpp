// --pgo ir with clang: counters in the IR. The context-sensitive mode builds on it.
#pragma once

#include "pgo_build/pgo/counts_recorder.hpp"
#include "pgo_build/pgo/scheme.hpp"

namespace pgo_build {

PgoScheme clang_counter_scheme();

RecorderMaker clang_counter_recorder(const Plan& plan);

} // namespace pgo_build
