#include "pgo_build/project/llvm/distribution.hpp"

#include "pgo_build/project/llvm/backends.hpp"
#include "pgo_build/project/llvm/definitions.hpp"
#include "pgo_build/project/llvm/variables.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr const char* components_list = "LLVM_DISTRIBUTION_COMPONENTS";

Strings those_in(const LlvmTree& tree, Strings tools) {
  std::erase_if(tools, [&](const std::string& name) { return !tree.has_inside(name); });
  return tools;
}

Strings default_tools(const LlvmSetup& setup, const Runtimes& runtimes) {
  Strings tools = binutils(setup.tree);
  tools.emplace_back("llvm-profdata");
  const auto has_sanitizers = [](const TargetRuntimes& target) {
    return contains(target.parts, "ubsan");
  };
  if (std::ranges::any_of(runtimes.targets, has_sanitizers)) // For the names in their reports.
    append(tools, those_in(setup.tree, {"llvm-symbolizer"}));
  return tools;
}

/// In a multicall build, a tool that is not in the distribution is linked alone, and some of them
/// then lack a library. So all that the runtimes or the tests need join it.
void add_multicall_tools(const LlvmTree& tree, CmakeInvocation& invocation) {
  if (is_on(invocation, "LLVM_ENABLE_RUNTIMES") || is_on(invocation, "LLVM_INCLUDE_TESTS"))
    extend_list(
        invocation, components_list,
        those_in(tree, {"llvm-ar", "llvm-nm", "llvm-objcopy", "llvm-objdump", "llvm-readobj"}));
  if (is_on(invocation, "LLVM_INCLUDE_TESTS"))
    extend_list(invocation, components_list,
                those_in(tree, {"llvm-symbolizer", "llvm-debuginfod", "llvm-debuginfod-find"}));
}

/// As in LLVM, an empty list of components is no limit.
bool ships_everything(const CmakeInvocation& invocation) {
  return invocation.value(components_list) == "" && !is_on(invocation, "LLVM_DISTRIBUTIONS");
}

/// Those that the user names, and that no default component stands for.
Strings further_projects(const LlvmSetup& setup) {
  Strings names = list_of(setup.user, "LLVM_ENABLE_PROJECTS");
  if (names == Strings{"all"})
    names = setup.tree.listed("LLVM_ALL_PROJECTS");
  append_new(names, list_of(setup.user, "LLVM_EXTERNAL_PROJECTS"));
  std::erase_if(names, [](const std::string& name) {
    return contains({"llvm", "clang", "lld", "compiler-rt"}, name);
  });
  return names;
}

} // namespace

Strings binutils(const LlvmTree& tree) {
  Strings names{"llvm-ar", "llvm-ranlib"};
  append(names, those_in(tree, {"llvm-nm", "llvm-objcopy", "llvm-objdump", "llvm-readobj"}));
  for (const auto& [link, program] :
       {std::pair("llvm-readelf", "llvm-readobj"), {"llvm-strip", "llvm-objcopy"}})
    if (contains(names, program))
      names.emplace_back(link);
  return names;
}

Strings extra_clang_tools(const Pipeline& pipeline) {
  Strings names{"clang-tidy", "clangd"};
  std::erase_if(names, [&](const std::string& name) { return !contains(pipeline.targets, name); });
  return names;
}

Strings big_libraries(const LlvmSetup& setup) {
  const std::string dylib = text_of(setup.user, "LLVM_LINK_LLVM_DYLIB");
  Strings names;
  if (cmake_truth(dylib))
    names.emplace_back("LLVM");
  if (setup.is_toolchain() &&
      cmake_truth(setup.user.value("CLANG_LINK_CLANG_DYLIB").value_or(dylib)))
    names.emplace_back("clang-cpp");
  return names;
}

bool lld_is_clang(const LlvmSetup& setup) {
  const Strings shipped = list_of(setup.user, components_list);
  return setup.is_toolchain() && is_on(setup.user, "LLVM_TOOL_LLVM_DRIVER_BUILD") &&
         (shipped.empty() || (contains(shipped, "clang") && contains(shipped, "lld")));
}

Strings component_lists(const CmakeInvocation& invocation) {
  Strings names;
  for (const std::string& distribution : list_of(invocation, "LLVM_DISTRIBUTIONS"))
    names.push_back("LLVM_" + distribution + "_DISTRIBUTION_COMPONENTS");
  return names.empty() ? Strings{components_list} : names;
}

Strings distribution_targets(const LlvmSetup& setup) {
  const Strings whole{"install-distribution"};
  if (setup.pipeline.install && *setup.pipeline.install != whole)
    return *setup.pipeline.install;
  if (!setup.pipeline.install && !setup.is_toolchain())
    return extra_clang_tools(setup.pipeline).empty() ? Strings()
                                                     : Strings{"install-clang-resource-headers"};
  if (ships_everything(setup.user))
    return {"install"};
  Strings names;
  for (const std::string& distribution : list_of(setup.user, "LLVM_DISTRIBUTIONS"))
    names.push_back("install-" + to_lower(distribution) + "-distribution");
  return names.empty() ? whole : names;
}

std::vector<TargetRuntimes> set_up_distribution(const LlvmSetup& setup,
                                                CmakeInvocation& invocation) {
  const Runtimes runtimes = add_shipped_runtimes(setup, invocation);
  if (ships_everything(setup.user))
    return distribution_targets(setup) == Strings{"install"} ? runtimes.targets
                                                             : std::vector<TargetRuntimes>();
  if (!is_on(invocation, "LLVM_DISTRIBUTIONS") && !is_on(invocation, components_list)) {
    Strings components{"clang", "clang-resource-headers"};
    if (const Strings projects = further_projects(setup); !projects.empty())
      invocation.add_flag("PGO_BUILD_SHIPPED_PROJECTS", join(projects, ";"));
    if (const Strings named = list_of(setup.user, "LLVM_ENABLE_PROJECTS");
        contains(setup.pipeline.targets, "lld") || contains(named, "lld") || contains(named, "all"))
      components.emplace_back("lld");
    for (const Strings& more : {default_tools(setup, runtimes), extra_clang_tools(setup.pipeline),
                                big_libraries(setup), runtimes.components})
      append(components, more);
    invocation.add_flag(components_list, join(components, ";"));
    // Only these tools have install rules then, and LLVM's own list lacks llvm-readelf.
    if (is_on(invocation, "LLVM_INSTALL_TOOLCHAIN_ONLY"))
      for (const Strings& tools : {default_tools(setup, runtimes), Strings{"llvm-driver"}})
        extend_list(invocation, "LLVM_TOOLCHAIN_TOOLS", tools);
  }
  if (is_on(invocation, "LLVM_TOOL_LLVM_DRIVER_BUILD") && is_on(invocation, components_list))
    add_multicall_tools(setup.tree, invocation);

  Strings installed;
  for (const std::string& list : component_lists(invocation))
    append(installed, list_of(invocation, list));
  const auto is_installed = [&](const std::string& name) { return contains(installed, name); };
  const bool whole =
      !setup.pipeline.install || contains(join(*setup.pipeline.install, " "), "distribution");
  return whole && std::ranges::all_of(runtimes.components, is_installed)
             ? runtimes.targets
             : std::vector<TargetRuntimes>();
}

std::vector<TargetRuntimes> shipped_runtimes(const LlvmSetup& setup) {
  CmakeInvocation invocation =
      routed_invocation(setup, StageKind::Optimized, LlvmConfigure::Installed);
  return set_up_distribution(setup, invocation);
}

bool lacks_default_runtimes(const LlvmSetup& setup) {
  return (text_of(setup.user, "CLANG_DEFAULT_CXX_STDLIB") == "libc++" ||
          text_of(setup.user, "CLANG_DEFAULT_RTLIB") == "compiler-rt" ||
          text_of(setup.user, "CLANG_DEFAULT_UNWINDLIB") == "libunwind") &&
         std::ranges::none_of(shipped_runtimes(setup), [](const TargetRuntimes& target) {
           return target.triple.empty() || is_native(target.triple);
         });
}

} // namespace pgo_build
