// Measures how much of its profile a GCC build really used.
#pragma once

#include "pgo_build/engine/action.hpp"

namespace pgo_build {

/// GCC leaves no record of what it read, and its warnings are gone after a resumed build. So the
/// sources that hold the counts are compiled once more, as far as the pass that reads the profile.
/// Facts: as for Audit, with a source file in place of a function.
struct GccAudit {
  fs::path tree;
  fs::path profile; ///< The copy that the build read.
};

std::unique_ptr<Action> make_action(GccAudit settings);

} // namespace pgo_build
