// What changes a compiler's work without showing in its command line or in a depfile.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// Hashes of the environment variables that the compiler reads, and of what its driver makes of its
/// configuration files, its specs and the installed GCC.
struct CompilerSetup {
  std::string compile;
  std::string link;
};

/// A compiler in the out folder is not asked: it is a step's result, and --low-disk may have
/// deleted it. Nor is any in a dry run. `env` is what the stage adds to the environment.
CompilerSetup look_at_compiler(const Plan& plan, StageKind stage, const Environment& env);

} // namespace pgo_build
