// Compiles chosen sources of a build tree once more, with the compiler under training.
#pragma once

#include "pgo_build/pipeline/pipeline.hpp"
#include "pgo_build/plan/variant.hpp"

namespace pgo_build {

/// The compiles that `replay` asks for, writing their objects into `scratch`. Only sources that the
/// tree has compiled qualify, since only their generated headers are sure to exist.
std::vector<Command> replayed_compiles(const Replay& replay, const Variant& variant,
                                       const fs::path& scratch);

} // namespace pgo_build
