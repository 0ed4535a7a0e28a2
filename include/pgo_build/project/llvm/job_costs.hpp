// What each job of LLVM's build costs, for the time left.
#pragma once

#include "pgo_build/plan/project.hpp"
#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

JobCost llvm_job_cost(const LlvmSetup& setup, const StageSpec& stage);

} // namespace pgo_build
