// What pgo-build tells pgo-build-cc through the environment; see src/parse_cache/README.md.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

struct ParseCacheSettings {
  std::string cache_folder; ///< Empty: compile directly.
  std::uint64_t limit_bytes = 0;
  std::string build_folder;
  std::string compiler_fingerprint;
  std::string compiler_folder;
  std::string last_stage_lto;
  bool simplifies = false;          ///< Stages may share the optimizer's work before the counters.
  std::vector<Strings> header_sets; ///< Headers worth precompiling, the best set first.
};

/// Throws if a value is malformed.
ParseCacheSettings read_parse_cache_settings();

} // namespace pgo_build
