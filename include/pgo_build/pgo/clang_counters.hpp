// --pgo ir with clang: counters in the IR. The context-sensitive mode builds on it.
#pragma once

#include "pgo_build/build/stage.hpp"
#include "pgo_build/build/support_object.hpp"
#include "pgo_build/pgo/scheme.hpp"

namespace pgo_build {

PgoScheme clang_counter_scheme();

SupportObject add_counter_runtime(Plan& plan);
/// A stage whose programs count, and are linked with `runtime`.
Stage counting_stage(const Plan& plan, StageSpec spec, Counters counters,
                     const SupportObject& runtime);

} // namespace pgo_build
