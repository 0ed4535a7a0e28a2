// Each stage precompiles its own headers, and their bytes differ. So a parse that loads one is
// keyed by the header's origin: the flags and the files that it was made from, kept in
// HEADER.pgo-origin.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/settings.hpp"
#include "pgo_build/support/files.hpp"

#include <chrono>

namespace pgo_build {

/// Call after a compile that began at `started` has made a precompiled header. Leaves no origin if
/// the header could differ between stages.
void record_origin(const Compile& compile, const ParseCacheSettings& settings,
                   std::chrono::system_clock::time_point started);

/// Empty if the precompiled header has none, or was made again by something else.
std::string origin_of(const fs::path& precompiled);

} // namespace pgo_build
