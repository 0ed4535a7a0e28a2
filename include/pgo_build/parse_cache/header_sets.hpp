// Speeds up a parse with a precompiled header that the project did not ask for. The choice depends
// on the source alone, never on what was compiled before it, so builds stay reproducible.
#pragma once

#include "pgo_build/parse_cache/front_end.hpp"
#include "pgo_build/parse_cache/key.hpp"

namespace pgo_build {

/// The first of `sets` whose headers are all among `files`; empty if there is none.
Strings first_included_set(const std::vector<Strings>& sets, const Strings& files);

/// What run_front_end() gives for bitcode. Empty if no set of the settings suits the source, or the
/// source fails with it.
std::optional<FrontEndRun> parse_with_header_set(const Compile& compile, const ParsePlan& plan,
                                                 const ParseCacheSettings& settings);

} // namespace pgo_build
