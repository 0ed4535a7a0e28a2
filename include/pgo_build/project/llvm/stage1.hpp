// The compiler of the later stages: stage1, or one that is installed.
#pragma once

#include "pgo_build/plan/plan.hpp"
#include "pgo_build/project/llvm/options.hpp"

namespace pgo_build {

/// Sets the compiler, the host compiler if stage1 is built, and the launcher.
void find_llvm_compilers(const Request& request, const LlvmOptions& options, Tools& tools);

/// Builds stage1, and checks that it can build the later stages.
Tree plan_stage1(Plan& plan);

} // namespace pgo_build
