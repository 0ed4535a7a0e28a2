// pgo-build-cc as lld's ThinLTO distributor: `pgo-build-cc --thinlto FILE`.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// The flags that make clang generate the code that lld would. lld hands on neither its LLVM
/// options, nor a context-sensitive profile, nor that the program is no PIE.
Strings backend_flags_for(const Strings& linker_args);

/// Runs the jobs that lld has listed in `file`. Returns the exit code.
int distribute_thinlto(const fs::path& file);

} // namespace pgo_build
