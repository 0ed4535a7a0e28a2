// What all parts of LLVM's adapter go by.
#pragma once

#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/plan/layout.hpp"
#include "pgo_build/plan/tools.hpp"
#include "pgo_build/project/llvm/options.hpp"
#include "pgo_build/project/llvm/tree.hpp"

namespace pgo_build {

struct LlvmSetup {
  LlvmSetup(const Request& request, const Tools& tools, LlvmOptions options)
      : request(request), pipeline(request.pipeline), tools(tools), options(std::move(options)),
        layout{request.out}, tree(request.source),
        user(user_invocation(request, tools, StageKind::Optimized)) {}

  [[nodiscard]] bool is_toolchain() const { return pgo_build::is_toolchain(pipeline); }
  /// The compiler that exists before anything is built.
  [[nodiscard]] const Toolchain& installed_compiler() const {
    return tools.host ? *tools.host : tools.compiler;
  }

  const Request& request;
  const Pipeline& pipeline;
  const Tools& tools;
  LlvmOptions options;
  Layout layout;
  LlvmTree tree;
  CmakeInvocation user; ///< What the user gives the optimized stage.
};

} // namespace pgo_build
