// What the last stage installs.
#pragma once

#include "pgo_build/project/llvm/runtimes.hpp"

namespace pgo_build {

/// What `make LLVM=1` runs besides clang and lld, as far as the tree has it.
Strings binutils(const LlvmTree& tree);
/// The pipeline's targets that are clang-tidy or clangd.
Strings extra_clang_tools(const Pipeline& pipeline);
/// libLLVM and libclang-cpp, if the tools are linked with them.
Strings big_libraries(const LlvmSetup& setup);
/// LLVM's multicall program takes in the tools of the distribution.
bool lld_is_clang(const LlvmSetup& setup);

/// The variables that list components: the one, or one for each of LLVM_DISTRIBUTIONS.
Strings component_lists(const CmakeInvocation& invocation);
Strings distribution_targets(const LlvmSetup& setup);

/// Sets up the components and the runtimes. Returns the runtimes that will be installed.
std::vector<TargetRuntimes> set_up_distribution(const LlvmSetup& setup,
                                                CmakeInvocation& invocation);

/// Those runtimes, for the optimized stage.
std::vector<TargetRuntimes> shipped_runtimes(const LlvmSetup& setup);
/// True if clang defaults to a runtime of LLVM's, but none ships for this machine.
bool lacks_default_runtimes(const LlvmSetup& setup);

} // namespace pgo_build
