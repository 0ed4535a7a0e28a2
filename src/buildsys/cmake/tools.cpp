#include "pgo_build/buildsys/cmake/tools.hpp"

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/hash.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr const char* c_compiler = "CMAKE_C_COMPILER";
constexpr const char* cxx_compiler = "CMAKE_CXX_COMPILER";

void refuse_what_llvm_cannot_take(const Pipeline& pipeline) {
  for (const auto& [flag, given] : {std::pair{"--toolchain", !pipeline.toolchain.empty()},
                                    {"--emulator", !pipeline.emulator.empty()},
                                    {"--external-projects", pipeline.external_projects},
                                    {"--uninstrumented", !pipeline.uninstrumented.empty()}})
    if (given)
      throw bad_input(std::string(flag) + " is only for a plain project, and this is LLVM",
                      "leave the flag or its key out");
}

void take_preset(const Request& request, Tools& tools) {
  const std::string& name = request.pipeline.preset;
  if (name.empty()) {
    if (request.pipeline.kind == ProjectKind::Llvm || request.source.empty())
      return;
    if (const Strings names = preset_names(request.source); !names.empty())
      tools.warnings.push_back("the project has presets, and none is used; choose one with "
                               "--preset or \"preset\": " +
                               join(names, ", "));
    return;
  }
  // As in CMake's build and test presets, its environment holds for all that follows the configure.
  // So a later plan must not read it again: $penv{NAME} would take in the preset's own value.
  static std::map<std::pair<fs::path, std::string>, Preset> applied;
  const std::pair key(request.source, name);
  if (!applied.contains(key))
    for (const auto& [variable, value] :
         applied.emplace(key, read_preset(request.source, name)).first->second.environment)
      setenv(variable.c_str(), value.c_str(), 1);
  tools.preset = applied.at(key);
}

/// Refuses a --compiler that the project's toolchain file would replace by another.
void check_compiler_is_taken(const Request& request, const CompilerChoice& choice) {
  const std::string& given = request.pipeline.compiler;
  for (const std::string& taken : {choice.cc, choice.cxx}) {
    if (given.empty() || taken == given || find_program(taken).empty())
      continue;
    const Toolchain wanted = probe_toolchain(given);
    if (const Toolchain other = probe_toolchain(taken);
        other.name() != wanted.name() || other.target != wanted.target)
      throw bad_input(fmt::format("--compiler names {}, but the toolchain file or the project "
                                  "chooses {}",
                                  given, taken),
                      "leave --compiler out, or change that file");
  }
}

} // namespace

void find_cmake_tools(const Request& request, Tools& tools) {
  // LLVM's own CMake code puts paths into flags with no quoting that survives these.
  const char* also = request.pipeline.kind == ProjectKind::Llvm ? "$`'" : "";
  require_cmake_path(request.source, "source folder", request.generator);
  require_cmake_path(request.out, "out folder", request.generator, also);
  if (request.pipeline.kind == ProjectKind::Llvm)
    refuse_what_llvm_cannot_take(request.pipeline);
  if (request.pipeline.external_projects)
    require_cmake_path(request.out, "out folder", request.generator, ":"); // It goes on PATH.
  if (const fs::path& file = request.pipeline.toolchain;
      !file.empty() && !fs::is_regular_file(file))
    throw bad_input("the toolchain file " + file.string() + " does not exist", "correct the path");
  tools.need_program(request, "cmake", "cmake");
  if (!find_program("cmake").empty())
    take_preset(request, tools);
  tools.need_program(request, BuildTool{request.generator}.program(), "ninja-build or make");
  Paths files = request.pipeline.settings.caches;
  for (const auto& [stage, settings] : request.pipeline.stages)
    files.insert(files.end(), settings.caches.begin(), settings.caches.end());
  for (const fs::path& file : files)
    if (!tools.caches.contains(file))
      tools.caches[file] = read_initial_cache(file, request.source);
}

CompilerChoice cmake_compiler(const Request& request, Tools& tools, StageKind stage) {
  CmakeInvocation user = user_invocation(request, tools, stage);
  if (!request.pipeline.compiler.empty()) {
    user.add_flag(c_compiler, request.pipeline.compiler);
    user.add_flag(cxx_compiler, "");
  }
  if (const Strings cxx = split(user.value(cxx_compiler).value_or(""), ';'); !cxx.empty())
    tools.need(request, !find_program(cxx[0]).empty(),
               "the C++ compiler " + cxx[0] + " was not found", "install it, or give --compiler");
  if (request.pipeline.kind == ProjectKind::Llvm)
    user.source.clear(); // LLVM's first lines choose no compiler.
  else if (to_lower(user.value("CMAKE_BUILD_TYPE").value_or("")) == "debug" &&
           !request.pipeline.preset.empty())
    tools.warnings.push_back("with the preset \"" + request.pipeline.preset +
                             "\" the build type is Debug, so nothing is optimized; choose another, "
                             "or add -DCMAKE_BUILD_TYPE=Release");
  CompilerChoice choice = choose_compiler(user);
  check_compiler_is_taken(request, choice);
  return choice;
}

CmakeInvocation user_invocation(const Request& request, const Tools& tools,
                                std::optional<StageKind> stage) {
  const ProjectSettings settings = settings_for(request.pipeline, stage);
  CmakeInvocation invocation(request.generator, request.source, {});
  for (const fs::path& file : settings.caches)
    invocation.add_cache(tools.caches.at(file));
  for (const auto& [key, value] : settings.defines)
    invocation.add_flag(key, value);
  if (!request.pipeline.toolchain.empty())
    invocation.add_flag("CMAKE_TOOLCHAIN_FILE", request.pipeline.toolchain);
  // The two compilers must go together, so a choice of either replaces both of the preset's.
  const bool chosen = !request.pipeline.compiler.empty() || invocation.value(c_compiler) ||
                      invocation.value(cxx_compiler);
  for (const auto& [key, value] : tools.preset.variables)
    if (!chosen || !contains(Strings{c_compiler, cxx_compiler}, variable_name(key)))
      invocation.add_default(key, value);
  invocation.env = tools.preset.environment;
  if (!invocation.env.empty()) // CMake reads much of its environment only into an empty cache.
    invocation.add_flag("PGO_BUILD_PRESET_ENVIRONMENT", hash_text(to_text(Json(invocation.env))));
  return invocation;
}

} // namespace pgo_build
