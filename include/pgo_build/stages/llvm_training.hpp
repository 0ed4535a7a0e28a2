// The workloads that train clang, once --training and the --bolt flags have had their say.
#pragma once

#include "pgo_build/stages/tools.hpp"

namespace pgo_build {

std::vector<Workload> llvm_training(const Request& request, const Tools& tools);

/// True if PGO has one of the built-in trainings, and nothing but the built-in one is BOLT's alone.
bool bolt_repeats_pgo_training(const Request& request);

} // namespace pgo_build
