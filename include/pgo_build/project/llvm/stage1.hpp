// The compiler of the later stages: stage1, or one that is installed.
#pragma once

#include "pgo_build/plan/plan.hpp"
#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

/// The prefix of a complete installed toolchain of the source's major version; empty if there is
/// none.
fs::path installed_stage1(const LlvmSetup& setup);

/// Refuses what would fail later. Sets the compiler, the host compiler if stage1 is built, and the
/// launcher.
void find_llvm_compilers(const Request& request, const LlvmOptions& options, Tools& tools);

/// Builds stage1, and checks that it can build the later stages.
Tree plan_stage1(Plan& plan, const LlvmSetup& setup);

/// For a verdict: how it was built, or where it is installed.
std::string describe_stage1(const LlvmSetup& setup);

} // namespace pgo_build
