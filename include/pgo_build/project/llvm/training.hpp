// The workloads that train clang, once --training and the --bolt flags have had their say.
#pragma once

#include "pgo_build/plan/tools.hpp"
#include "pgo_build/project/llvm/options.hpp"

namespace pgo_build {

std::vector<Workload> llvm_training(const Request& request, const Tools& tools,
                                    const LlvmOptions& options);

/// True if PGO has one of the built-in trainings, and nothing but the built-in one is BOLT's alone.
bool bolt_repeats_pgo_training(const Request& request, const LlvmOptions& options);

} // namespace pgo_build
