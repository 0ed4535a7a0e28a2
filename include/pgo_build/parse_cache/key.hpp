// Decides which compiles share a parse.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/settings.hpp"

namespace pgo_build {

struct ParsePlan {
  Strings args;             ///< The front end's flags and source.
  std::string build_folder; ///< Left out of the key. Empty if the bitcode could depend on it.
  std::string key;          ///< Covers all but the files, which the entry lists.
};

/// True if the settings' fingerprint is this compiler's.
bool is_fingerprinted(const Compile& compile, const ParseCacheSettings& settings);

ParsePlan plan_parse(const Compile& compile, const ParseCacheSettings& settings);

} // namespace pgo_build
