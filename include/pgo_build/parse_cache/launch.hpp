// pgo-build-cc from top to bottom: chooses how to run one compile, and reports on it.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// `args` is `[--via=WORD]... COMPILER ARGS...`. Returns the exit code, unless the compiler
/// replaces this process.
int launch_compile(const Strings& args);

} // namespace pgo_build
