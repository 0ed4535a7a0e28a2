#include "pgo_build/project/llvm/runtimes.hpp"

#include "pgo_build/buildsys/observations.hpp"
#include "pgo_build/project/llvm/backends.hpp"
#include "pgo_build/project/llvm/variables.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr const char* runtimes_list = "LLVM_ENABLE_RUNTIMES";

bool lists_compiler_rt(const CmakeInvocation& invocation, const std::string& list) {
  return contains(list_of(invocation, list), "compiler-rt");
}

/// True if it is built as a runtime, not as a project.
bool enable_compiler_rt(const LlvmTree& tree, CmakeInvocation& invocation, bool prefer_runtime) {
  if (tree.has_inside("compiler-rt") || lists_compiler_rt(invocation, "LLVM_ENABLE_PROJECTS"))
    return false;
  const bool runtime = prefer_runtime || tree.compiler_rt_is_a_runtime() ||
                       lists_compiler_rt(invocation, runtimes_list);
  extend_list(invocation, runtime ? runtimes_list : "LLVM_ENABLE_PROJECTS", {"compiler-rt"});
  return runtime;
}

/// The settings without which the runtimes would not build, or not serve as clang's defaults. It
/// adds to the lists, and to clang's defaults, at once.
CacheValues implied_runtime_settings(const LlvmTree& tree, CmakeInvocation& invocation) {
  const auto lists = [&](const char* name) {
    return contains(list_of(invocation, runtimes_list), name);
  };
  CacheValues implied;
  if (text_of(invocation, "CLANG_DEFAULT_UNWINDLIB") == "libunwind") {
    invocation.add_default("CLANG_DEFAULT_RTLIB", "compiler-rt");
    extend_list(invocation, runtimes_list, {"libunwind"});
    implied["COMPILER_RT_USE_LLVM_UNWINDER"] = "ON";
  }
  if (text_of(invocation, "CLANG_DEFAULT_RTLIB") == "compiler-rt") {
    // Otherwise clang links no unwinder at all, and no C++ program that throws.
    invocation.add_default("CLANG_DEFAULT_UNWINDLIB", lists("libunwind") ? "libunwind" : "libgcc");
    implied["COMPILER_RT_USE_BUILTINS_LIBRARY"] = "ON";
    for (const std::string library : {"LIBCXX", "LIBCXXABI", "LIBUNWIND"})
      implied[library + "_USE_COMPILER_RT"] = "ON";
  }
  if (text_of(invocation, "CLANG_DEFAULT_CXX_STDLIB") == "libc++") {
    extend_list(invocation, runtimes_list, {"libcxx"});
    implied.insert({{"COMPILER_RT_CXX_LIBRARY", "libcxx"},
                    {"SANITIZER_CXX_ABI", "libc++"},
                    {"SANITIZER_CXX_ABI_INTREE", "ON"}});
  }
  if (lists("libcxx") && !invocation.value("LIBCXX_CXX_ABI") && tree.has("libcxxabi"))
    extend_list(invocation, runtimes_list, {"libcxxabi"});
  if (is_on(invocation, "LIBCXXABI_USE_LLVM_UNWINDER"))
    extend_list(invocation, runtimes_list, {"libunwind"});
  if (lists("libcxxabi") && !lists("libunwind"))
    implied["LIBCXXABI_USE_LLVM_UNWINDER"] = "OFF";
  if (is_on(invocation, "COMPILER_RT_SANITIZERS_TO_BUILD"))
    implied["COMPILER_RT_BUILD_SANITIZERS"] = "ON";
  return implied;
}

/// LLVM hands a named target only the variables that carry its name.
void hand_down_to(const std::string& target, CmakeInvocation& invocation,
                  const CacheValues& implied, const fs::path& least) {
  const std::string prefix = "RUNTIMES_" + target + "_";
  Strings names{"COMPILER_RT_SANITIZERS_TO_BUILD"};
  for (const std::string part :
       {"PROFILE", "SANITIZERS", "XRAY", "LIBFUZZER", "MEMPROF", "ORC", "GWP_ASAN", "CTX_PROFILE"})
    names.push_back("COMPILER_RT_BUILD_" + part);
  for (const auto& [name, value] : implied)
    names.push_back(name);
  for (const std::string& name : names)
    if (const auto value = invocation.value(name))
      invocation.add_default(prefix + name, *value);
  if (!least.empty())
    invocation.add_default(prefix + "CACHE_FILES", least);
  for (const std::string name :
       {"CMAKE_SYSROOT", "CMAKE_SYSTEM_NAME", "CMAKE_C_FLAGS", "CMAKE_ASM_FLAGS"})
    if (const auto value = invocation.value(prefix + name))
      invocation.add_default(std::string("BUILTINS_").append(target).append("_").append(name),
                             *value);
}

/// The named targets get the settings of the default one, unless they list runtimes of their own.
void set_up_further_targets(CmakeInvocation& invocation, const CacheValues& implied,
                            const fs::path& least) {
  const Strings targets = list_of(invocation, "LLVM_RUNTIME_TARGETS");
  bool all_alike = !targets.empty();
  for (const std::string& target : targets)
    if (invocation.value("RUNTIMES_" + target + "_" + runtimes_list))
      all_alike = false;
    else if (target != "default")
      hand_down_to(target, invocation, implied, least);
  if (all_alike && lists_compiler_rt(invocation, runtimes_list))
    invocation.add_default("LLVM_BUILTIN_TARGETS", join(targets, ";"));
}

/// What the variables that start with `prefix` ask for. With `least`, compiler-rt's optional parts
/// are off by default.
Strings runtime_parts(const CmakeInvocation& invocation, const std::string& prefix, Strings parts,
                      bool least) {
  const auto builds = [&](const std::string& part, bool by_default) {
    const std::string name = prefix + "COMPILER_RT_BUILD_" + part;
    return contains(parts, "compiler-rt") &&
           (is_on(invocation, name) || (by_default && !is_off(invocation, name)));
  };
  if (builds("PROFILE", true))
    parts.emplace_back("profile");
  if (builds("SANITIZERS", !least)) {
    const Strings named = list_of(invocation, prefix + "COMPILER_RT_SANITIZERS_TO_BUILD");
    append(parts, named.empty() || named == Strings{"all"} ? Strings{"asan"} : named);
    parts.emplace_back("ubsan");
    if (builds("LIBFUZZER", !least))
      parts.emplace_back("fuzzer");
  }
  if (is_off(invocation, prefix + "LIBCXX_INSTALL_LIBRARY"))
    std::erase(parts, "libcxx");
  return parts;
}

TargetRuntimes runtimes_of_named_target(const CmakeInvocation& invocation,
                                        const std::string& target) {
  const std::string prefix = "RUNTIMES_" + target + "_";
  const Strings own = list_of(invocation, prefix + runtimes_list);
  TargetRuntimes built{target, shell_split(text_of(invocation, prefix + "CMAKE_CXX_FLAGS")),
                       runtime_parts(invocation, prefix,
                                     own.empty() ? list_of(invocation, runtimes_list) : own,
                                     invocation.value(prefix + "CACHE_FILES").has_value())};
  if (const auto sysroot = invocation.value(prefix + "CMAKE_SYSROOT"))
    built.flags.push_back("--sysroot=" + *sysroot);
  if (contains(list_of(invocation, "LLVM_BUILTIN_TARGETS"), target))
    built.parts.emplace_back("builtins");
  return built;
}

std::vector<TargetRuntimes> runtimes_by_target(const CmakeInvocation& invocation,
                                               const Strings& defaults, bool least) {
  Strings names = list_of(invocation, "LLVM_RUNTIME_TARGETS");
  std::vector<TargetRuntimes> targets;
  if (std::erase(names, "default") > 0 || names.empty()) {
    const std::string triple = text_of(invocation, "LLVM_DEFAULT_TARGET_TRIPLE");
    targets.push_back(
        {is_native(triple) ? "" : triple, {}, runtime_parts(invocation, "", defaults, least)});
  }
  for (const std::string& name : names)
    targets.push_back(runtimes_of_named_target(invocation, name));
  return targets;
}

} // namespace

Runtimes add_shipped_runtimes(const LlvmSetup& setup, CmakeInvocation& invocation) {
  if (is_off(invocation, "LLVM_BUILD_RUNTIMES") || is_off(invocation, "LLVM_INCLUDE_RUNTIMES"))
    return {};
  if (text_of(invocation, runtimes_list) == "all")
    invocation.add_flag(runtimes_list, join(setup.tree.listed("LLVM_DEFAULT_RUNTIMES"), ";"));
  // Unless the user lists compiler-rt, only the parts that PGO needs are built.
  const bool least = !lists_compiler_rt(invocation, runtimes_list) &&
                     !lists_compiler_rt(invocation, "LLVM_ENABLE_PROJECTS");
  const fs::path least_cache = least ? setup.layout.cache_file("llvm-compiler-rt.cmake") : "";
  if (least)
    invocation.add_cache({.file = least_cache});
  const CacheValues implied = implied_runtime_settings(setup.tree, invocation);
  for (const auto& [name, value] : implied)
    invocation.add_default(name, value);

  Runtimes runtimes;
  Strings parts;
  if (!least || !is_off(invocation, "LLVM_BUILD_RUNTIME")) {
    // As a project, it is built for this machine alone, and too late for the other runtimes.
    const bool as_runtime =
        enable_compiler_rt(setup.tree, invocation,
                           is_on(invocation, "LLVM_RUNTIME_TARGETS") ||
                               text_of(invocation, "CLANG_DEFAULT_RTLIB") == "compiler-rt");
    parts = {"compiler-rt"};
    if (!is_off(invocation, "COMPILER_RT_BUILD_BUILTINS"))
      parts.push_back(runtimes.components.emplace_back("builtins"));
    if (const Strings more = runtime_parts(invocation, "", {"compiler-rt"}, least);
        !as_runtime && more.size() > 1)
      runtimes.components.emplace_back(more.back() == "profile" ? "profile" : "compiler-rt");
  }
  if (is_on(invocation, runtimes_list))
    runtimes.components.emplace_back("runtimes");
  append_new(parts, list_of(invocation, runtimes_list));
  set_up_further_targets(invocation, implied, least_cache);
  runtimes.targets = runtimes_by_target(invocation, parts, least);
  return runtimes;
}

Strings add_stage1_runtimes(const LlvmSetup& setup, CmakeInvocation& invocation) {
  const bool sanitized = is_on(setup.user, "LLVM_USE_SANITIZER");
  if (sanitized)
    invocation.add_default("COMPILER_RT_BUILD_SANITIZERS", "ON");
  Strings targets;
  if (!enable_compiler_rt(setup.tree, invocation, false))
    targets.emplace_back(sanitized ? "compiler-rt" : "profile");
  if (is_on(setup.user, "LLVM_ENABLE_LIBCXX")) {
    // One archive, so that no program of a later stage needs a file of stage1 to start.
    extend_list(invocation, runtimes_list, {"libcxx", "libcxxabi"});
    invocation.add_default("LIBCXX_ENABLE_STATIC_ABI_LIBRARY", "ON");
    for (const char* name :
         {"LIBCXX_ENABLE_SHARED", "LIBCXXABI_ENABLE_SHARED", "LIBCXXABI_USE_LLVM_UNWINDER"})
      invocation.add_default(name, "OFF");
    if (!setup.pipeline.sysroot.empty())
      invocation.add_default("RUNTIMES_CMAKE_ARGS",
                             "-DCMAKE_SYSROOT=" + setup.pipeline.sysroot.string());
  }
  if (is_on(invocation, runtimes_list))
    targets.emplace_back("runtimes");
  return targets;
}

Paths runtime_build_state(const fs::path& tree) {
  const fs::path folder = tree / "runtimes";
  constexpr std::string_view suffix = "-bins";
  Paths state;
  for (const std::string& entry : names_in(folder)) {
    if (!entry.ends_with(suffix))
      continue;
    // Both folders stay: the outer build's rules expect them.
    const std::string name = entry.substr(0, entry.size() - suffix.size());
    state.push_back(folder / (name + "-stamps") / (name + "-configure"));
    for (const std::string& file : names_in(folder / entry))
      state.push_back(folder / entry / file);
  }
  return state;
}

} // namespace pgo_build
