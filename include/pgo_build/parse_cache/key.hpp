// Decides which compiles share a parse.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/inputs.hpp"
#include "pgo_build/parse_cache/settings.hpp"

namespace pgo_build {

struct ParsePlan {
  Strings args;             ///< The front end's flags and source.
  Strings lto_flags;        ///< The end of `args`.
  std::string build_folder; ///< Left out of the key. Empty if the bitcode could depend on it.
  std::string key;          ///< Covers all but the files, which the entry lists.
};

/// True if the settings' fingerprint is this compiler's.
bool is_fingerprinted(const Compile& compile, const ParseCacheSettings& settings);

/// `header_origin` is that of the precompiled header, if the compile loads one.
ParsePlan plan_parse(const Compile& compile, const ParseCacheSettings& settings,
                     const std::string& header_origin = {});

/// Covers the compiler and the flags, but neither the source nor the search paths.
std::string digest_of_flags(const Compile& compile, const ParsePlan& plan,
                            const ParseCacheSettings& settings);

/// Covers the files too, and is the same in every build folder that the key is the same in.
std::string digest_with_files(const ParsePlan& plan, const ParseInputs& inputs);

} // namespace pgo_build
