// Chooses how to run one compile by clang, and reports on it.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// `launcher` is the user's own, or empty. Returns the exit code, unless the compiler replaces this
/// process.
int launch_compile(const Strings& launcher, const Strings& command);

/// Adds a line to the file from which the report counts compiles.
void count_compile(const std::string& outcome);

/// True in the pgo-build-cc that ccache runs on a miss.
bool is_behind_ccache();

} // namespace pgo_build
