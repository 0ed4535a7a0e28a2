// A strip that leaves BOLT the symbols, and only marks the file to be stripped afterwards.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// Writes caches/deferred-strip.sh as a program, which hands its other work to `real_strip`.
void write_deferred_strip(const fs::path& file, const fs::path& real_strip);

/// True if the file had the mark.
bool remove_strip_mark(const fs::path& file);

} // namespace pgo_build
