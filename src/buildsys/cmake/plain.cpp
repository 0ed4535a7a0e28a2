#include "pgo_build/buildsys/cmake/plain.hpp"

#include "pgo_build/buildsys/cmake/system.hpp"
#include "pgo_build/buildsys/cmake/tools.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/plan/layout.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

namespace pgo_build {
namespace {

/// Leads a build that the build starts to the scripts of caches/stage-external.cmake.
Environment external_environment(const fs::path& tree) {
  const fs::path folder = tree / tools_folder_name;
  // By name, since make and configure scripts would cut a path at its blanks.
  return {{"PATH", folder.string() + ":" + environment("PATH")},
          {"CC", "cc"},
          {"CXX", "c++"},
          {"AR", "ar"},
          {"RANLIB", "ranlib"}};
}

class PlainCmake final : public CmakeSystem {
public:
  using CmakeSystem::CmakeSystem;

  [[nodiscard]] CmakeInvocation invocation(const StageSpec& stage,
                                           const Results& /*results*/) const override {
    CmakeInvocation invocation = plain_invocation(request_, tools_, stage.kind);
    invocation.build = layout_.tree(stage.name);
    // The same in every stage, since a project may compile it in.
    invocation.add_default("CMAKE_INSTALL_PREFIX", layout_.final_folder());
    invocation.add_default("CMAKE_BUILD_RPATH_USE_ORIGIN", "ON");
    invocation.add_default("CMAKE_EXPORT_COMPILE_COMMANDS", "ON");
    invocation.add_default("PGO_BUILD_FETCH_DIR", layout_.fetched());

    const auto pass = [&](const std::string& name, const std::string& value) {
      if (!value.empty())
        invocation.add_new_flag("PGO_BUILD_" + name, value);
    };
    const std::string own_include = invocation.value("CMAKE_PROJECT_INCLUDE").value_or("");
    pass("PROJECT_INCLUDE", own_include);
    // A project or a toolchain file that sets one of these two variables hides the cache's value.
    if (own_include.empty())
      invocation.add_default("CMAKE_PROJECT_INCLUDE_BEFORE", included_files(stage.kind).front());
    invocation.add_flag("CMAKE_PROJECT_INCLUDE", included_files(stage.kind).front());
    const Flags flags = flags_of_stage(request_, tools_.compiler, stage, invocation.build);
    pass("COMPILE_OPTIONS", cmake_option_words(flags.compile));
    pass("LINK_OPTIONS", cmake_option_words(flags.link));
    pass("LTO_LINK_OPTIONS", cmake_option_words(flags.lto_link));
    pass("STRIP", flags.strip);
    for (const auto& [target, words] : flags.link_of)
      pass("LINK_OPTIONS_OF_" + target, cmake_option_words(words));
    pass("LTO", stage.lto == LtoMode::Project ? "" : to_string(stage.lto));
    pass("LAUNCHER", join(stage_launcher(request_, tools_, stage.kind), ";"));
    pass("EMULATOR", join(tools_.compiler.emulator, ";"));
    if (!request_.pipeline.uninstrumented.empty()) {
      pass("UNINSTRUMENTED", join(request_.pipeline.uninstrumented, " "));
      pass("PROFILE_OPTIONS",
           cmake_option_words(profile_words(flags, settings_for(request_.pipeline, stage.kind))));
    }
    if (request_.pipeline.external_projects) {
      // An inner build does not see its flags change, so new ones must empty the tree.
      pass("EXTERNAL",
           "flags=" + hash_text(to_text(Json{flags.compile, flags.link, flags.lto_link})) + " " +
               tool_script_line(request_, tools_, stage.kind, invocation.build,
                                layout_.cache_file("stage-tool.sh")));
      invocation.build_env = external_environment(invocation.build);
    }
    if (request_.generator == Generator::Ninja)
      pass("LINK_JOBS",
           std::to_string(link_jobs(stage.lto, invocation.value("CMAKE_BUILD_TYPE").value_or(""))));
    return invocation;
  }

  [[nodiscard]] Paths included_files(StageKind /*stage*/) const override {
    return {layout_.cache_file("stage-flags.cmake"), layout_.cache_file("stage-links.cmake"),
            layout_.cache_file("stage-fetch.cmake"), layout_.cache_file("stage-external.cmake")};
  }

private:
  Layout layout_{request_.out};
};

} // namespace

CmakeInvocation plain_invocation(const Request& request, const Tools& tools, StageKind stage) {
  CmakeInvocation invocation = user_invocation(request, tools, stage);
  const Toolchain& compiler = tools.compiler;
  invocation.add_default("CMAKE_BUILD_TYPE", "Release");
  // Or the user's other projects would find an instrumented library by find_package.
  invocation.add_flag("CMAKE_EXPORT_NO_PACKAGE_REGISTRY", "ON");
  invocation.add_flag("CMAKE_EXPORT_PACKAGE_REGISTRY", "OFF");
  invocation.add_flag("CMAKE_C_COMPILER", compiler.cc);
  if (!compiler.cxx.empty())
    invocation.add_flag("CMAKE_CXX_COMPILER", compiler.cxx);
  // The system's archiver cannot index this compiler's LTO objects.
  if (!compiler.ar.empty() && !compiler.ranlib.empty()) {
    invocation.add_default("CMAKE_AR", compiler.ar);
    invocation.add_default("CMAKE_RANLIB", compiler.ranlib);
  }
  // Without a system's name, CMake would neither probe for the other machine nor use the emulator.
  if (compiler.cross || !compiler.emulator.empty()) {
    invocation.add_default("CMAKE_SYSTEM_NAME", "Linux");
    invocation.add_default("CMAKE_SYSTEM_PROCESSOR",
                           compiler.target.substr(0, compiler.target.find('-')));
  }
  if (!compiler.emulator.empty())
    invocation.add_flag("CMAKE_CROSSCOMPILING_EMULATOR", join(compiler.emulator, ";"));
  return invocation;
}

std::unique_ptr<BuildSystem> make_plain_cmake(const Request& request, const Tools& tools) {
  return std::make_unique<PlainCmake>(request, tools);
}

} // namespace pgo_build
