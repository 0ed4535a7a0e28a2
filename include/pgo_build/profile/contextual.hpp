// What a pipeline needs to know of a contextual profile, which holds functions by GUID alone.
#pragma once

#include "pgo_build/profile/profile.hpp"

namespace pgo_build {

/// The GUID of a symbol name, or of "SOURCE;NAME" for a static function.
std::uint64_t function_guid(std::string_view name);

struct ContextualRoot {
  std::uint64_t guid = 0;
  std::string name; ///< The GUID in decimal until the profile has names.
  std::uint64_t entries = 0;

  /// True if `symbol` is this root, static or not.
  [[nodiscard]] bool is(const std::string& symbol) const {
    return guid == function_guid(symbol) || name.ends_with(";" + symbol);
  }
};

/// The roots that ran.
std::vector<ContextualRoot> contextual_roots(const fs::path& profile);

/// Stores in the profile the names of its functions, where clang ignores them and merges keep them.
/// `symbols` are those of the instrumented binaries. A static function is found only if `sources`
/// has the path of its file, spelled as on the compiler's command line.
void name_contextual_functions(const fs::path& profile, const Strings& symbols,
                               const Strings& sources);

} // namespace pgo_build
