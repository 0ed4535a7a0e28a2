// The workloads that train LLVM's tools, once --training and the --bolt flags have had their say.
#pragma once

#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

std::vector<Workload> llvm_training(const LlvmSetup& setup);

/// True if PGO has one of the built-in trainings, and nothing but the built-in one is BOLT's alone.
bool bolt_repeats_pgo_training(const LlvmSetup& setup);

/// Refuses a target that no workload can run. Returns warnings: of one that may not run, of a
/// backend without training, and of --train in place of the standard training.
Strings check_training(const LlvmSetup& setup);

/// True if a stage's tree must have the targets of LLVM's tests.
bool runs_llvm_tests(const LlvmSetup& setup, StageKind stage);
/// True if a workload that runs in this stage's tree uses ${bin}.
bool uses_bin_of(const LlvmSetup& setup, StageKind stage);

} // namespace pgo_build
