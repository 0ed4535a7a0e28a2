// Finds out by experiment which of an optimized stage's changes makes a program go wrong.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// What an optimized stage does to a program that its Release build does not.
Strings changes_to_program(const Request& request);

/// Builds `tree` without one change after another, the cheapest first, until `is_wrong` no longer
/// holds for its programs. Returns that change, or all that may be the cause if they cannot be told
/// apart. The next run configures the tree again.
Strings find_culprit(const Plan& plan, const Tree& tree, const std::function<bool()>& is_wrong,
                     StepContext& context);

/// Such as "the cause is LTO".
std::string describe_causes(const Strings& causes);

} // namespace pgo_build
