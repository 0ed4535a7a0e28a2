// The workloads that train clang, once --training and the --bolt flags have had their say.
#pragma once

#include "pgo_build/stages/tools.hpp"

namespace pgo_build {

std::vector<Workload> llvm_training(const Request& request, const Tools& tools);

} // namespace pgo_build
