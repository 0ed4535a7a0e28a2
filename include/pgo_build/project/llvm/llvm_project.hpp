// LLVM: a stage1, and stages that are set up through LLVM's own variables.
#pragma once

#include "pgo_build/plan/project.hpp"
#include "pgo_build/project/llvm/options.hpp"

namespace pgo_build {

/// ThinLTO, unless the user has decided otherwise.
LtoMode llvm_lto(const Request& request, const Tools& tools);

std::unique_ptr<Project> make_llvm_project(const Request& request, const Tools& tools,
                                           const LlvmOptions& options);

/// For a pipeline whose targets were replaced. Without clang, the distribution is not the product.
inline void fit_install_to_targets(Pipeline& pipeline) {
  if (!is_toolchain(pipeline))
    pipeline.install.reset();
}

} // namespace pgo_build
