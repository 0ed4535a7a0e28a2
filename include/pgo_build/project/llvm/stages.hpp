// The configure of each stage of LLVM, and of the builds that train it.
#pragma once

#include "pgo_build/plan/project.hpp"
#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

inline constexpr const char* stage1_name = "stage1";

CmakeInvocation stage1_invocation(const LlvmSetup& setup);
Strings stage1_targets(const LlvmSetup& setup);

/// What a later stage builds and installs, apart from how it is compiled.
CmakeInvocation product_invocation(const LlvmSetup& setup, StageKind stage, bool installs);
/// The whole of it. `tablegens` are those of stage1 that fit the source.
CmakeInvocation later_invocation(const LlvmSetup& setup, const StageSpec& stage,
                                 const Strings& tablegens);

/// Where `build` workloads start from, with the toolchain in `prefix`.
CmakeInvocation training_invocation(const LlvmSetup& setup, const fs::path& prefix);

} // namespace pgo_build
