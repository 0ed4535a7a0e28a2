// A compile in two halves: source to bitcode, which is stored, and bitcode to object.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/settings.hpp"

namespace pgo_build {

struct HalvesResult {
  std::string obstacle; ///< If set, the caller must compile directly, for this reason.
  std::string outcome;  ///< Where the bitcode came from, in the words of the statistics.
  std::string errors;   ///< What a direct compile would have printed.
};

/// Writes the object and the depfile. Prints nothing; every failure is an obstacle.
HalvesResult compile_in_halves(const Compile& compile, const ParseCacheSettings& settings);

} // namespace pgo_build
