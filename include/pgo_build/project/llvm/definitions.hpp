// Which of LLVM's configures each of the user's definitions goes to.
#pragma once

#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

enum class LlvmConfigure : std::uint8_t { Stage1, Instrumented, Training, Installed };

/// The user's settings that suit this configure. What "stages" gives `stage` always does.
CmakeInvocation routed_invocation(const LlvmSetup& setup, std::optional<StageKind> stage,
                                  LlvmConfigure configure);

/// True if a definition for all stages goes to this one.
bool definition_reaches(const std::string& name, StageKind stage);

/// True if a setting that stage1 goes without makes the product faster or slower, or changes its
/// default target.
bool product_differs_from_stage1(const LlvmSetup& setup);

} // namespace pgo_build
