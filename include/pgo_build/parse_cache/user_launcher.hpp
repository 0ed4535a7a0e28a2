// The user's own compiler launcher: ccache, distcc and the like.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"

namespace pgo_build {

enum class LauncherKind : std::uint8_t {
  Ccache, ///< With no prefix command of its own.
  Distcc, ///< Alone or behind ccache.
  Icecc,  ///< Alone or behind ccache.
  Other
};

/// `words` is not empty. Asks ccache for its prefix command, which any of its files may set.
LauncherKind identify_launcher(const Strings& words);

/// The launcher, the compiler and its arguments. The profile flags are spelled so that distcc and
/// icecc send the compile to a worker, and ccache finds it from another checkout.
Strings command_through(const Strings& words, LauncherKind kind, const Compile& compile);

} // namespace pgo_build
