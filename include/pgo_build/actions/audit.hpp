// Measures how much of an instrumentation profile a clang build really used.
#pragma once

#include "pgo_build/engine/action.hpp"

namespace pgo_build {

/// Facts: "applied", a share, if it is known; "lost" [{name, count, problem}].
struct Audit {
  fs::path tree;
  Strings targets;
  fs::path profile; ///< The copy that the build read.
  fs::path llvm_profdata;
  bool front_end = false; ///< The compiler does not say which functions of such a profile it used.
};

std::unique_ptr<Action> make_action(Audit settings);

} // namespace pgo_build
