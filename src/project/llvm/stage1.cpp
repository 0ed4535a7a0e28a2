#include "pgo_build/project/llvm/stage1.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/project/llvm/tree.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* stage1_name = "stage1";

struct VerifyStage1 {
  fs::path tree;

  Outcome<> run(StepContext& /*context*/) const {
    if (const Strings missing = missing_from_stage1(tree); !missing.empty())
      throw failure("stage1 was built, but lacks " + join(missing, ", "),
                    "remove the definitions that turn these off, or limit them to a later stage "
                    "with \"stages\" in a pipeline file");
    return {};
  }
};

void find_host_of_stage1(const Request& request, const LlvmTree& llvm, Tools& tools) {
  tools.host = find_compiler(request, tools, StageKind::Stage1);
  tools.need(request, !tools.host->cxx.empty(),
             "there is no C++ compiler for " + tools.host->name(), "install it");
  tools.compiler = llvm_toolchain_at(Layout{request.out}.tree(stage1_name), llvm.version());
  tools.buildable = {"llvm-profgen", "llvm-strip"};
  if (llvm.has("bolt"))
    tools.buildable.emplace_back("llvm-bolt");
  for (const fs::path& reader : installed_llvm_tools("llvm-profdata"))
    if (!request.dry_run && major_of(tool_version(reader)) == tools.compiler.major())
      tools.profile_reader = Toolchain{.version = llvm.version(), .profdata = reader};
}

} // namespace

void find_llvm_compilers(const Request& request, const LlvmOptions& options, Tools& tools) {
  const CmakeInvocation user = user_invocation(request, tools, std::nullopt);
  if (tools.launcher.empty())
    tools.launcher = cmake_truth(user.value("LLVM_CCACHE_BUILD").value_or(""))
                         ? Strings{"ccache"}
                         : split(user.value("CMAKE_CXX_COMPILER_LAUNCHER").value_or(""), ';');
  const LlvmTree llvm(request.source);
  const fs::path& given = options.stage1_dir;
  for (const std::string project : {"clang", "lld", "compiler-rt"})
    tools.need(request, llvm.has(project) || (!given.empty() && !is_toolchain(request.pipeline)),
               fmt::format("the LLVM checkout {} has no {}", request.source.string(), project),
               "check out " + project + "/ beside llvm/");
  if (given.empty()) {
    find_host_of_stage1(request, llvm, tools);
    return;
  }
  const Strings missing = missing_from_stage1(given);
  tools.need(request, missing.empty(),
             fmt::format("--stage1-dir {} is incomplete: it lacks {}", given.string(),
                         join(missing, ", ")),
             "build or install what is missing there, or leave out --stage1-dir");
  tools.compiler = llvm_toolchain_at(given, tool_version(given / "bin/clang"));
}

Tree plan_stage1(Plan& plan) {
  Tree tree = add_stage(plan, {.spec = {.name = stage1_name, .kind = StageKind::Stage1}});
  plan.quick_checks.push_back(
      plan.graph.add({tree.name + ".verify", {tree.build}},
                     [tree](const Results&) { return VerifyStage1{tree.path}; }));
  return tree;
}

} // namespace pgo_build
