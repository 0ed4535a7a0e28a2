#include "pgo_build/project/llvm/stages.hpp"

#include "pgo_build/project/llvm/backends.hpp"
#include "pgo_build/project/llvm/definitions.hpp"
#include "pgo_build/project/llvm/distribution.hpp"
#include "pgo_build/project/llvm/link.hpp"
#include "pgo_build/project/llvm/portable.hpp"
#include "pgo_build/project/llvm/training.hpp"
#include "pgo_build/project/llvm/variables.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

void set_compilers(CmakeInvocation& invocation, const Toolchain& compiler,
                   const Strings& launcher) {
  invocation.add_flag("CMAKE_C_COMPILER", compiler.cc);
  invocation.add_flag("CMAKE_CXX_COMPILER", compiler.cxx);
  if (launcher.empty())
    return;
  for (const std::string language : {"C", "CXX"}) {
    invocation.add_flag("CMAKE_" + language + "_COMPILER_LAUNCHER", join(launcher, ";"));
    invocation.add_default("CMAKE_" + language + "_LINKER_LAUNCHER", launcher.front());
  }
}

void default_to_release(CmakeInvocation& invocation) {
  if (text_of(invocation, "CMAKE_BUILD_TYPE").empty())
    invocation.add_flag("CMAKE_BUILD_TYPE", "Release");
}

void enable_projects(const LlvmTree& tree, CmakeInvocation& invocation, Strings projects) {
  std::erase_if(projects, [&](const std::string& name) { return tree.has_inside(name); });
  extend_list(invocation, "LLVM_ENABLE_PROJECTS", projects);
}

/// With the tests, `runtimes` depends on some twenty tools that only they need.
void choose_tests(const LlvmSetup& setup, CmakeInvocation& invocation, StageKind stage) {
  const bool wanted = runs_llvm_tests(setup, stage) || is_on(invocation, "LLVM_BUILD_TESTS") ||
                      is_on(invocation, "CLANG_INCLUDE_TESTS");
  invocation.add_default("LLVM_INCLUDE_TESTS", wanted ? "ON" : "OFF");
}

void choose_lto(const LlvmSetup& setup, CmakeInvocation& invocation, const StageSpec& stage) {
  if (does_lto(stage.lto))
    invocation.add_flag("LLVM_ENABLE_LTO", stage.lto == LtoMode::Thin ? "Thin" : "Full");
  else if (stage.lto == LtoMode::Off ||
           (setup.pipeline.lto != LtoMode::Project && stage.kind != StageKind::Baseline &&
            invocation.value("LLVM_ENABLE_LTO")))
    invocation.add_flag("LLVM_ENABLE_LTO", "OFF");
  if (!does_lto(lto_of(invocation)))
    return;
  // CMake's first probes get these flags before LLVM has chosen its linker, and GNU ld refuses
  // LTO's options.
  invocation.add_ldflags(stage.flags.lto_link);
  invocation.add_ldflags({"-fuse-ld=" + linker_of(invocation)});
  // LLVM passes this path to the linker unquoted, and its default holds the out folder's.
  if (lto_of(invocation) == LtoMode::Thin)
    invocation.add_default("LLVM_THINLTO_CACHE_PATH", "lto.cache");
  if (stage.installs && !setup.options.plain_link)
    link_small_tools_quickly(invocation, setup.pipeline.targets);
}

/// What ships replaces the programs of this tree, so their own speed hardly matters.
void turn_into_test_tree(CmakeInvocation& invocation) {
  invocation.add_flag("LLVM_INCLUDE_TESTS", "ON");
  invocation.add_flag("CLANG_INCLUDE_TESTS", "ON");
  // The tests need tools that a shipped multicall program lacks.
  if (is_on(invocation, "LLVM_TOOL_LLVM_DRIVER_BUILD"))
    invocation.add_flag("LLVM_TOOL_LLVM_DRIVER_BUILD", "OFF");
  invocation.add_cflags({"-Xclang", "-O0"});
}

} // namespace

CmakeInvocation stage1_invocation(const LlvmSetup& setup) {
  CmakeInvocation invocation = routed_invocation(setup, StageKind::Stage1, LlvmConfigure::Stage1);
  invocation.add_cache({.file = setup.layout.cache_file("llvm-stage1.cmake")});
  set_compilers(invocation, setup.installed_compiler(),
                stage_launcher(setup.request, setup.tools, StageKind::Stage1));
  default_to_release(invocation);
  if (text_of(invocation, "LLVM_TARGETS_TO_BUILD").empty())
    invocation.add_flag("LLVM_TARGETS_TO_BUILD", "Native");
  choose_tests(setup, invocation, StageKind::Stage1);
  enable_projects(setup.tree, invocation, {"clang", "lld"});
  add_stage1_runtimes(setup, invocation);
  if (contains(setup.tools.to_build, "llvm-bolt"))
    enable_projects(setup.tree, invocation, {"bolt"});
  return invocation;
}

Strings stage1_targets(const LlvmSetup& setup) {
  Strings names{"clang", "lld", "llvm-profdata", "llvm-ar", "llvm-ranlib"};
  if (setup.tree.has_inside("opt"))
    names.emplace_back("opt");
  CmakeInvocation invocation = routed_invocation(setup, StageKind::Stage1, LlvmConfigure::Stage1);
  append(names, add_stage1_runtimes(setup, invocation));
  for (const std::string& program : setup.tools.to_build)
    names.push_back(program == "llvm-bolt" ? "bolt" : program); // "bolt" has its runtime too.
  return names;
}

CmakeInvocation product_invocation(const LlvmSetup& setup, StageKind stage, bool installs) {
  CmakeInvocation invocation = routed_invocation(
      setup, stage, installs ? LlvmConfigure::Installed : LlvmConfigure::Instrumented);
  default_to_release(invocation);
  choose_tests(setup, invocation, stage);
  for (const std::string project : {"clang", "lld"})
    if (contains(setup.pipeline.targets, project))
      enable_projects(setup.tree, invocation, {project});
  if (!extra_clang_tools(setup.pipeline).empty())
    enable_projects(setup.tree, invocation, {"clang", "clang-tools-extra"});
  if (!installs) {
    invocation.add_flag("LLVM_BUILD_RUNTIME", "No");
    invocation.add_flag("LLVM_BUILD_RUNTIMES", "No");
    return invocation;
  }
  invocation.add_default("CMAKE_INSTALL_PREFIX", setup.layout.final_folder());
  if (setup.is_toolchain())
    set_up_distribution(setup, invocation);
  return invocation;
}

CmakeInvocation later_invocation(const LlvmSetup& setup, const StageSpec& stage,
                                 const Strings& tablegens) {
  // lit reads the product's settings from its tree, so the tests' tree has them all.
  const bool for_tests = !stage.tests.empty();
  CmakeInvocation invocation = product_invocation(setup, stage.kind, stage.installs || for_tests);
  if (for_tests)
    turn_into_test_tree(invocation);
  const Toolchain& stage1 = setup.tools.compiler;
  set_compilers(invocation, stage1, stage_launcher(setup.request, setup.tools, stage.kind));
  invocation.add_default("CMAKE_AR", stage1.ar);
  invocation.add_default("CMAKE_RANLIB", stage1.ranlib);
  if (!is_on(invocation, "LLVM_ENABLE_LLD"))
    invocation.add_default("LLVM_USE_LINKER", "lld");
  for (const std::string& name : tablegens)
    invocation.add_default(name == "llvm-tblgen" ? "LLVM_TABLEGEN" : "CLANG_TABLEGEN",
                           stage1.bin / name);
  if (stage.counters != Counters::None)
    invocation.add_flag("LLVM_BUILD_INSTRUMENTED",
                        stage.counters == Counters::Plain ? "IR" : "CSIR");
  if (!stage.counter_profile.empty())
    invocation.add_flag("LLVM_PROFDATA_FILE", stage.counter_profile);
  invocation.add_cflags(stage.flags.compile);
  invocation.add_ldflags(stage.flags.link);
  choose_lto(setup, invocation, stage);
  choose_libraries(setup, invocation, stage.installs || for_tests);
  if (stage.installs || setup.pipeline.portable) {
    if (const auto own = invocation.value("CMAKE_PROJECT_LLVM_INCLUDE"))
      invocation.add_flag("PGO_BUILD_USER_INCLUDE", *own);
    invocation.add_flag("CMAKE_PROJECT_LLVM_INCLUDE",
                        setup.layout.cache_file("llvm-project.cmake"));
  }
  return invocation;
}

CmakeInvocation training_invocation(const LlvmSetup& setup, const fs::path& prefix) {
  CmakeInvocation invocation = routed_invocation(setup, std::nullopt, LlvmConfigure::Training);
  set_compilers(invocation, llvm_toolchain_at(prefix, ""), {});
  if (contains(setup.pipeline.targets, "lld")) {
    invocation.add_flag("LLVM_USE_LINKER", "lld");
    invocation.add_ldflags({"-fuse-ld=lld"}); // For a project that is not LLVM.
  }
  if (setup.request.project.debug_info_in_training)
    invocation.add_flag("CMAKE_BUILD_TYPE", "RelWithDebInfo");
  default_to_release(invocation);
  forbid_launchers(invocation);

  // Whatever the product's defaults are, every variant does the same work: for this machine, with
  // the libraries that it has.
  if (is_on(setup.user, "LLVM_DEFAULT_TARGET_TRIPLE"))
    for (const std::string language : {"ASM", "C", "CXX"})
      invocation.add_default("CMAKE_" + language + "_COMPILER_TARGET", host_triple());
  if (is_on(setup.user, "DEFAULT_SYSROOT"))
    invocation.add_default("CMAKE_SYSROOT", "/");
  if (is_on(setup.user, "CLANG_DEFAULT_CXX_STDLIB") || is_on(setup.user, "LLVM_ENABLE_LIBCXX"))
    invocation.extend_flags("CMAKE_CXX_FLAGS", {"-stdlib=libstdc++"});
  if (is_on(setup.user, "CLANG_DEFAULT_RTLIB") || is_on(setup.user, "CLANG_DEFAULT_UNWINDLIB"))
    invocation.add_ldflags({"--rtlib=libgcc", "--unwindlib=libgcc"});
  return invocation;
}

} // namespace pgo_build
