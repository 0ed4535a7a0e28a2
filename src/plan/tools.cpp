#include "pgo_build/plan/tools.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/variables.hpp"

#include <fmt/format.h>

namespace pgo_build {

void Tools::lacks(const Request& request, const Error& error) {
  if (!request.dry_run)
    throw Error(error);
  warnings.push_back("a real run would stop here: " + error.render());
}

void Tools::need(const Request& request, bool present, const std::string& cause,
                 const std::string& fix) {
  if (!present)
    lacks(request, bad_input(cause, fix));
}

void Tools::need_tool(const Request& request, const fs::path& tool, const std::string& name,
                      const std::string& package) {
  need(request, host || !find_program(tool).empty(),
       fmt::format("{} for {} was not found", name, compiler.name()),
       fmt::format("install it (on Debian, {}-{})", package, compiler.major()));
}

fs::path Tools::build_too(const std::string& name) {
  if (!contains(buildable, name))
    return {};
  append_new(to_build, {name});
  return compiler.bin / name;
}

Tools find_build_tools(const Request& request) {
  Tools tools{.launcher = request.project.launcher};
  const std::string builder = BuildTool{request.generator}.program();
  tools.need(request, !find_program("cmake").empty(), "cmake was not found", "install cmake");
  tools.need(request, !find_program(builder).empty(), builder + " was not found",
             "install ninja-build or make");
  Paths files = request.pipeline.cmake.caches;
  for (const auto& [stage, settings] : request.pipeline.stages)
    files.insert(files.end(), settings.caches.begin(), settings.caches.end());
  for (const fs::path& file : files)
    if (!tools.caches.contains(file))
      tools.caches[file] = read_initial_cache(file, request.source);
  return tools;
}

Toolchain find_compiler(const Request& request, Tools& tools, StageKind stage) {
  const CmakeInvocation user = user_invocation(request, tools, stage);
  const std::string cxx =
      request.project.compiler.empty() ? user.value("CMAKE_CXX_COMPILER").value_or("") : "";
  std::string cc = request.project.compiler.empty() ? user.value("CMAKE_C_COMPILER").value_or("")
                                                    : request.project.compiler;
  if (cc.empty() && !cxx.empty())
    cc = replace_all(replace_all(cxx, "clang++", "clang"), "g++", "gcc");
  try {
    return cc.empty() ? default_toolchain() : probe_toolchain(cc, cxx);
  } catch (const Error& error) {
    tools.lacks(request, error);
    Toolchain assumed = llvm_toolchain_at("<the compiler's prefix>", "");
    assumed.cc = cc.empty() ? assumed.cc : fs::path(cc);
    assumed.cxx = cxx.empty() ? assumed.cxx : fs::path(cxx);
    return assumed;
  }
}

void check_compile_tools(const Request& request, Tools& tools) {
  if (!tools.launcher.empty()) {
    std::string& program = tools.launcher[0];
    tools.need(request, !find_program(program).empty(),
               "the launcher " + program + " was not found", "install it");
    if (contains(program, "/"))
      program = fs::absolute(program).lexically_normal();
  }
  if (tools.compiler.is_clang() && does_lto(request.pipeline.lto)) {
    tools.need_tool(request, tools.compiler.lld, "ld.lld", "lld");
    tools.need_tool(request, tools.compiler.ar, "llvm-ar", "llvm");
  }
}

CmakeInvocation user_invocation(const Request& request, const Tools& tools,
                                std::optional<StageKind> stage) {
  const CmakeSettings settings = settings_for(request.pipeline, stage);
  CmakeInvocation invocation(request.generator, request.source, {});
  for (const fs::path& file : settings.caches)
    invocation.add_cache(tools.caches.at(file));
  for (const Definitions* definitions : {&settings.defines, &request.extra_defines})
    for (const auto& [key, value] : *definitions)
      invocation.add_flag(key, value);
  return invocation;
}

} // namespace pgo_build
