#include "pgo_build/project/llvm/definitions.hpp"

#include "pgo_build/cmake/variables.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

bool suits(const std::string& name, LlvmConfigure configure) {
  const auto is = [&](const Strings& names) { return contains(names, name); };
  // These have become the host compiler and the launcher.
  if (is({"CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER_LAUNCHER",
          "CMAKE_CXX_COMPILER_LAUNCHER", "LLVM_CCACHE_BUILD"}))
    return false;
  if (name == "CMAKE_ASM_COMPILER")
    return configure == LlvmConfigure::Stage1;
  if (is({"LLVM_ENABLE_LTO", "LLVM_ENABLE_FATLTO", "LLVM_USE_LINKER", "LLVM_ENABLE_LLD",
          "CMAKE_LINKER"}))
    return configure == LlvmConfigure::Instrumented || configure == LlvmConfigure::Installed;
  if (is({"LLVM_TARGETS_TO_BUILD", "LLVM_EXPERIMENTAL_TARGETS_TO_BUILD", "CMAKE_BUILD_TYPE"}))
    return configure != LlvmConfigure::Stage1;
  if (is({"LLVM_ENABLE_RUNTIMES", "LLVM_TOOL_LLVM_DRIVER_BUILD"}) ||
      name.starts_with("CMAKE_INSTALL_") || name.starts_with("LLVM_INSTALL_") ||
      contains(name, "DISTRIBUTION"))
    return configure == LlvmConfigure::Installed;
  return true;
}

} // namespace

CmakeInvocation routed_invocation(const Request& request, const Tools& tools,
                                  std::optional<StageKind> stage, LlvmConfigure configure) {
  CmakeInvocation invocation = user_invocation(request, tools, stage);
  for (const Definitions* general : {&request.pipeline.cmake.defines, &request.extra_defines})
    for (const auto& [key, value] : *general)
      if (!suits(variable_name(key), configure))
        invocation.remove_flag(variable_name(key));
  // A cache is read whole, so what it must not bring is emptied.
  for (const fs::path& file : request.pipeline.cmake.caches)
    for (const auto& [name, value] : tools.caches.at(file).values)
      if (!suits(name, configure) && !name.starts_with("CMAKE_INSTALL_"))
        invocation.add_flag(name, "");
  if (stage && request.pipeline.stages.contains(*stage))
    for (const auto& [key, value] : request.pipeline.stages.at(*stage).defines)
      if (!suits(variable_name(key), configure))
        invocation.add_flag(key, value);
  const CmakeSettings settings = settings_for(request.pipeline, stage);
  invocation.add_cflags(settings.cflags);
  invocation.add_ldflags(settings.ldflags);
  return invocation;
}

void refuse_conflicting_definitions(const Request& request, const Tools& tools) {
  static const std::map<std::string, std::string> owned{
      {"LLVM_BUILD_INSTRUMENTED", "choose the kind of profile with --pgo"},
      {"LLVM_ENABLE_IR_PGO", "choose the kind of profile with --pgo"},
      {"LLVM_PROFDATA_FILE", "use --use-profile FILE"},
      {"CLANG_BOLT", "use --bolt=instrument, --bolt=perf or --bolt=lbr"},
      {"CLANG_ENABLE_BOOTSTRAP", "pgo-build runs the stages itself; --stage1-dir skips the first"}};
  static const std::map<std::string, std::string> runtime_flags{
      {"CLANG_DEFAULT_RTLIB", "--rtlib"},
      {"CLANG_DEFAULT_CXX_STDLIB", "--stdlib"},
      {"CLANG_DEFAULT_UNWINDLIB", "--unwindlib"}};
  for (const StageKind stage :
       {StageKind::Stage1, StageKind::Instrumented, StageKind::Optimized, StageKind::Baseline}) {
    const CmakeInvocation user = user_invocation(request, tools, stage);
    for (const auto& [name, fix] : owned)
      if (user.value(name))
        throw bad_input(name + " is set by pgo-build itself", "remove that definition; " + fix);
    for (const auto& [name, flag] : runtime_flags)
      if (const std::string value = user.value(name).value_or("");
          !contains({"", "platform", "libgcc", "libstdc++"}, value))
        throw bad_input(
            fmt::format("{}={} names a runtime that the clang under training would lack", name,
                        value),
            fmt::format("remove that definition, and put {}={} into bin/clang.cfg of the "
                        "finished toolchain",
                        flag, value));
  }
}

} // namespace pgo_build
