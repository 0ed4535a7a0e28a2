// Finding, in the first minutes, the mistakes that LLVM's build would report after hours.
#pragma once

#include "pgo_build/plan/plan.hpp"
#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

/// Refuses names that the tree does not know, and settings that cannot work together.
void refuse_llvm_mistakes(const LlvmSetup& setup);

/// Warns of runtimes that may fail to build, and of those that clang's defaults will miss.
Strings check_runtimes(const LlvmSetup& setup);

/// If the user named components or targets, adds a configure that looks them up before any build.
void plan_name_check(Plan& plan, const LlvmSetup& setup);

} // namespace pgo_build
