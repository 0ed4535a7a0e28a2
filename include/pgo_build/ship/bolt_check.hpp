// Under --bolt-optional, tries BOLT's files before anything depends on them.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// Returns `bolted`, behind an optional step that fails if a rehearsal, a benchmark, a check or
/// --strip fails on its files and passes on those of `input`. Without --bolt-optional it adds none.
Candidate add_bolt_check(Plan& plan, const Candidate& input, Candidate bolted);

} // namespace pgo_build
