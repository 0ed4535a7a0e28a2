// `llvm-profdata merge` on any number of files of any name, with its warnings taken seriously.
#pragma once

#include "pgo_build/profile/kind.hpp"

namespace pgo_build {

/// Runs one process that sums `files` in their order. `options` choose the kind and the output.
/// What goes to standard output arrives at `on_output`. Every refusal names a file.
void run_profdata_merge(const ProfileFiles& files, const Strings& options,
                        const ProfileTools& tools, const LineSink& on_output = nullptr);

} // namespace pgo_build
