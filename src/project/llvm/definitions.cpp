#include "pgo_build/project/llvm/definitions.hpp"

#include "pgo_build/project/llvm/variables.hpp"

#include <algorithm>
#include <fnmatch.h>

namespace pgo_build {
namespace {

bool matches_any(const Strings& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

/// These have become the host compiler and the launcher.
bool is_taken_over(const std::string& name) {
  return contains({"CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER_LAUNCHER",
                   "CMAKE_CXX_COMPILER_LAUNCHER", "LLVM_CCACHE_BUILD"},
                  name);
}

bool suits(const std::string& name, LlvmConfigure configure) {
  using enum LlvmConfigure;
  struct Route {
    std::vector<LlvmConfigure> to;
    Strings patterns;
  };
  // The first match counts.
  static const std::vector<Route> routes{
      {{Stage1}, {"CMAKE_ASM_COMPILER"}},
      {{Installed},
       {"LLVM_*_RUNTIMES",
        "LLVM_BUILD_RUNTIME",
        "LLVM_RUNTIME_*",
        "LLVM_BUILTIN_TARGETS",
        "RUNTIMES_*",
        "BUILTINS_*",
        "COMPILER_RT_BUILD_*",
        "COMPILER_RT_USE_*",
        "COMPILER_RT_SANITIZERS_TO_BUILD",
        "COMPILER_RT_CXX_LIBRARY",
        "SANITIZER_*",
        "LIBCXX*",
        "LIBUNWIND_*",
        "CLANG_DEFAULT_RTLIB",
        "CLANG_DEFAULT_CXX_STDLIB",
        "CLANG_DEFAULT_UNWINDLIB",
        "DEFAULT_SYSROOT",
        "LLVM_TOOL_LLVM_DRIVER_BUILD",
        "CMAKE_INSTALL_*",
        "LLVM_INSTALL_*",
        "*DISTRIBUTION*"}},
      {{Instrumented, Installed},
       {"LLVM_ENABLE_LTO", "LLVM_ENABLE_FATLTO", "LLVM_USE_LINKER", "LLVM_ENABLE_LLD",
        "CMAKE_LINKER", "LLVM_ENABLE_PROJECTS", "LLVM_EXTERNAL_PROJECTS", "LLVM_*_LINK_INTO_TOOLS",
        "LLVM_DEFAULT_TARGET_TRIPLE", "CLANG_DEFAULT_*", "LLVM_USE_SANITIZE*",
        "LLVM_ENABLE_LIBCXX"}},
      {{Instrumented, Training, Installed},
       {"LLVM_*TARGETS_TO_BUILD", "CMAKE_BUILD_TYPE", "LLVM_ENABLE_ASSERTIONS",
        "LLVM_ENABLE_EXPENSIVE_CHECKS", "LLVM_ABI_BREAKING_CHECKS", "*_DYLIB", "BUILD_SHARED_LIBS",
        "CLANG_ENABLE_STATIC_ANALYZER", "CLANG_ENABLE_ARCMT", "CLANG_ENABLE_CIR",
        "LLVM_INCLUDE_TESTS", "LLVM_BUILD_TESTS", "CLANG_INCLUDE_TESTS"}}};
  for (const Route& route : routes)
    if (matches_any(route.patterns, name))
      return std::ranges::count(route.to, configure) > 0;
  return !is_taken_over(name);
}

/// The machine that builds stage1 need not be the one that the product is for.
bool is_product_flag(const std::string& flag) {
  return matches_any({"-march=*", "-mtune=*", "-mcpu=*", "-fsanitize=*"}, flag);
}

/// The compiler flags that hold such a word, by their variable, without those words.
CacheValues without_product_flags(const CmakeInvocation& invocation) {
  CacheValues plain;
  for (const auto& [name, variable] : {std::pair("CMAKE_C_FLAGS", "CFLAGS"),
                                       {"CMAKE_CXX_FLAGS", "CXXFLAGS"},
                                       {"CMAKE_ASM_FLAGS", "ASMFLAGS"},
                                       {"CMAKE_C_FLAGS_RELEASE", ""},
                                       {"CMAKE_CXX_FLAGS_RELEASE", ""}}) {
    Strings words = split(invocation.value(name).value_or(environment(variable)), ' ');
    if (std::erase_if(words, is_product_flag) > 0)
      plain[name] = join(words, " ");
  }
  return plain;
}

/// CMake reads a cache whole, so one with a setting for other stages is passed as definitions.
void route_cache(CmakeInvocation& invocation, const InitialCache& cache, LlvmConfigure configure) {
  const bool whole = std::ranges::all_of(cache.values, [&](const auto& entry) {
    return suits(entry.first, configure) || is_taken_over(entry.first);
  });
  if (whole)
    invocation.add_cache(cache);
  for (const auto& [name, value] : cache.values)
    if (whole && is_taken_over(name))
      invocation.add_flag(name, "");
    else if (!whole && suits(name, configure))
      invocation.add_default(name, value);
}

} // namespace

CmakeInvocation routed_invocation(const LlvmSetup& setup, std::optional<StageKind> stage,
                                  LlvmConfigure configure) {
  const ProjectSettings& general = setup.pipeline.settings;
  const ProjectSettings own = stage && setup.pipeline.stages.contains(*stage)
                                  ? setup.pipeline.stages.at(*stage)
                                  : ProjectSettings();
  CmakeInvocation invocation(setup.request.generator, setup.request.source, {});
  const auto define = [&](const Definitions& definitions) {
    for (const auto& [key, value] : definitions)
      if (suits(variable_name(key), configure))
        invocation.add_flag(key, value);
  };
  for (const fs::path& file : general.caches)
    route_cache(invocation, setup.tools.caches.at(file), configure);
  define(general.defines);
  for (const auto& [key, value] : setup.tools.preset.variables)
    if (suits(variable_name(key), configure))
      invocation.add_default(key, value);
  invocation.env = setup.user.env;
  Strings cflags = general.cflags;
  if (configure == LlvmConfigure::Stage1) {
    std::erase_if(cflags, is_product_flag);
    define(without_product_flags(invocation));
  }

  for (const fs::path& file : own.caches)
    invocation.add_cache(setup.tools.caches.at(file));
  for (const auto& [key, value] : own.defines)
    invocation.add_flag(key, value);
  append(cflags, own.cflags);
  invocation.add_cflags(cflags);
  invocation.add_ldflags(general.ldflags);
  invocation.add_ldflags(own.ldflags);
  return invocation;
}

bool definition_reaches(const std::string& name, StageKind stage) {
  if (stage == StageKind::Stage1)
    return suits(name, LlvmConfigure::Stage1);
  return suits(name, stage == StageKind::Instrumented ? LlvmConfigure::Instrumented
                                                      : LlvmConfigure::Installed);
}

bool product_differs_from_stage1(const LlvmSetup& setup) {
  const Strings shaping{"LLVM_ENABLE_ASSERTIONS",    "LLVM_ENABLE_EXPENSIVE_CHECKS",
                        "LLVM_USE_SANITIZER",        "LLVM_LINK_LLVM_DYLIB",
                        "BUILD_SHARED_LIBS",         "LLVM_ENABLE_LIBCXX",
                        "LLVM_DEFAULT_TARGET_TRIPLE"};
  return std::ranges::any_of(shaping,
                             [&](const std::string& name) { return is_on(setup.user, name); }) ||
         std::ranges::any_of(setup.pipeline.settings.cflags, is_product_flag) ||
         !without_product_flags(setup.user).empty();
}

} // namespace pgo_build
