#include "pgo_build/project/llvm/stage1.hpp"

#include "pgo_build/build/stage.hpp"
#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/project/llvm/bootstrap.hpp"
#include "pgo_build/project/llvm/mistakes.hpp"
#include "pgo_build/project/llvm/portable.hpp"
#include "pgo_build/project/llvm/stages.hpp"
#include "pgo_build/project/llvm/training.hpp"
#include "pgo_build/project/llvm/variables.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

struct VerifyStage1 {
  const LlvmSetup* setup;
  fs::path tree;

  void describe(Inputs& inputs) const {
    inputs.value("--portable", setup->pipeline.portable ? "on" : "off");
    inputs.value("--sysroot", setup->pipeline.sysroot);
  }

  Outcome<> run(StepContext& /*context*/) const {
    if (const Strings missing = missing_from_stage1(tree); !missing.empty())
      throw failure("stage1 was built, but lacks " + join(missing, ", "),
                    "remove the definitions that turn these off, or limit them to a later stage "
                    "with \"stages\" in a pipeline file");
    if (const auto error = why_product_cannot_link(*setup, setup->tools.compiler))
      throw Error(*error);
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

void find_stage1(const LlvmSetup& setup, Tools& tools) {
  const Request& request = setup.request;
  fs::path given = setup.options.stage1_dir;
  if (given.empty() && setup.pipeline.stage1_auto)
    given = installed_stage1(setup);
  for (const std::string project : {"clang", "lld", "compiler-rt"})
    tools.need(request, setup.tree.has(project) || (!given.empty() && !setup.is_toolchain()),
               fmt::format("the LLVM checkout {} has no {}", request.source.string(), project),
               "check out " + project + "/ beside llvm/");
  if (given.empty()) {
    find_host_of_stage1(request, setup.tree, tools);
    return;
  }
  const Strings missing = missing_from_stage1(given);
  tools.need(request, missing.empty(),
             fmt::format("--stage1-dir {} is incomplete: it lacks {}", given.string(),
                         join(missing, ", ")),
             "build or install what is missing there, or leave out --stage1-dir");
  tools.compiler = llvm_toolchain_at(given, tool_version(given / "bin/clang"));
}

} // namespace

fs::path installed_stage1(const LlvmSetup& setup) {
  Paths compilers = installed_llvm_tools("clang");
  if (const fs::path chosen = find_program(setup.request.pipeline.compiler); !chosen.empty())
    compilers.insert(compilers.begin(), chosen);
  for (const fs::path& compiler : compilers) {
    const std::string version = tool_version(compiler);
    fs::path prefix = real_path(compiler).parent_path().parent_path();
    if (major_of(version) == setup.tree.major() && !is_within(prefix, setup.layout.out) &&
        missing_from_stage1(prefix).empty() &&
        !(is_on(setup.user, "LLVM_ENABLE_LIBCXX") &&
          why_product_cannot_link(setup, llvm_toolchain_at(prefix, version))))
      return prefix;
  }
  return {};
}

void find_llvm_compilers(const Request& request, const LlvmOptions& options, Tools& tools) {
  const LlvmSetup setup(request, tools, options);
  refuse_bootstrap_settings(setup);
  refuse_llvm_mistakes(setup);
  append(tools.warnings, check_training(setup));
  const CmakeInvocation user = user_invocation(request, tools, std::nullopt);
  if (tools.launcher.empty())
    tools.launcher = is_on(user, "LLVM_CCACHE_BUILD")
                         ? Strings{"ccache"}
                         : list_of(user, "CMAKE_CXX_COMPILER_LAUNCHER");
  find_stage1(setup, tools);
  append(tools.warnings, check_runtimes(setup));
  append(tools.warnings, check_portable_settings(setup));
  // If stage1 brings libc++, only stage1 can be tried.
  const Toolchain& installed = setup.installed_compiler();
  if (!find_program(installed.cxx).empty() &&
      !(tools.host && is_on(setup.user, "LLVM_ENABLE_LIBCXX")))
    if (const auto error = why_product_cannot_link(setup, installed))
      tools.lacks(request, *error);
}

std::string describe_stage1(const LlvmSetup& setup) {
  if (!setup.tools.host)
    return fmt::format("stage1, the {} in {}", setup.tools.compiler.name(),
                       setup.tools.compiler.bin.parent_path().string());
  return fmt::format("stage1, a {} build by {} {}",
                     text_of(stage1_invocation(setup), "CMAKE_BUILD_TYPE"),
                     setup.tools.host->is_clang() ? "clang" : "GCC", setup.tools.host->major());
}

Tree plan_stage1(Plan& plan, const LlvmSetup& setup) {
  Tree tree = add_stage(plan, {.spec = {.name = stage1_name, .kind = StageKind::Stage1}});
  plan.quick_checks.push_back(
      plan.graph.add({tree.name + ".verify", {tree.build}},
                     [&setup, tree](const Results&) { return VerifyStage1{&setup, tree.path}; }));
  return tree;
}

} // namespace pgo_build
