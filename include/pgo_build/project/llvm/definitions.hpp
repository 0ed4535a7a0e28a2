// Which of LLVM's configures each of the user's definitions goes to.
#pragma once

#include "pgo_build/plan/tools.hpp"

namespace pgo_build {

enum class LlvmConfigure : std::uint8_t { Stage1, Instrumented, Training, Installed };

/// The user's settings that suit this configure. What "stages" gives `stage` always does.
CmakeInvocation routed_invocation(const Request& request, const Tools& tools,
                                  std::optional<StageKind> stage, LlvmConfigure configure);

/// Refuses a definition that the pipeline owns, or that would make it fail hours later.
void refuse_conflicting_definitions(const Request& request, const Tools& tools);

} // namespace pgo_build
