// OBJECT.pgo-notes: the functions that a compile looked up in its profile.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/diagnostics.hpp"

namespace pgo_build {

bool needs_notes(const Compile& compile);

/// Adds the flag that makes clang print each lookup, unless it is there.
void request_trace(Compile& compile);

void write_notes(const Compile& compile, const TracedOutput& trace);
void remove_notes(const Compile& compile);

} // namespace pgo_build
