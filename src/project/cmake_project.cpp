#include "pgo_build/project/cmake_project.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/plan/layout.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

namespace pgo_build {
namespace {

/// The words among `flags` that write or read a profile, and are not the user's.
std::string profile_words(const Flags& flags, const CmakeSettings& own) {
  Strings words;
  for (const Strings* list : {&flags.compile, &flags.link, &flags.lto_link})
    for (const std::string& flag : *list)
      if (!contains(own.cflags, flag) && !contains(own.ldflags, flag) &&
          (flag.starts_with("-fprofile-") || flag.starts_with("-fcs-profile-") ||
           flag.starts_with("-Wl,--wrap") || contains(flag, "/profile_runtime")))
        append_new(words, {flag});
  return cmake_option_words(words);
}

/// Leads a build that the build starts to the scripts of caches/stage-external.cmake.
Environment external_environment(const fs::path& tree) {
  const fs::path folder = tree / "pgo-build-compilers";
  // By name, since make and configure scripts would cut a path at its blanks.
  return {{"PATH", folder.string() + ":" + environment("PATH")},
          {"CC", "cc"},
          {"CXX", "c++"},
          {"AR", "ar"},
          {"RANLIB", "ranlib"}};
}

class CmakeProject final : public Project {
public:
  CmakeProject(const Request& request, const Tools& tools)
      : request_(request), tools_(tools), layout_{request.out} {}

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
    const Flags flags = flags_for(stage);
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
      pass("PROFILE_OPTIONS", profile_words(flags, settings_for(request_.pipeline, stage.kind)));
    }
    if (request_.pipeline.external_projects) {
      pass("EXTERNAL", external_settings(stage, flags));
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

  [[nodiscard]] Strings targets(const StageSpec& stage) const override {
    Strings names = request_.pipeline.targets;
    append_new(names, request_.pipeline.helpers);
    append_new(names, settings_for(request_.pipeline, stage.kind).targets);
    return names;
  }

  [[nodiscard]] std::optional<Strings> install_targets() const override {
    return request_.pipeline.install;
  }
  [[nodiscard]] Strings products() const override { return request_.pipeline.targets; }
  [[nodiscard]] std::vector<Workload> training() const override { return request_.pipeline.train; }

  void complete(Variant& variant) const override {
    CmakeInvocation& invocation = variant.compiles_with;
    invocation.generator = request_.generator;
    invocation.add_flag("CMAKE_BUILD_TYPE",
                        request_.project.debug_info_in_training ? "RelWithDebInfo" : "Release");
    forbid_launchers(invocation);
    for (const std::string& name : request_.pipeline.targets) {
      const auto built = variant.built.targets.find(name);
      if (variant.files.contains(name) &&
          (built == variant.built.targets.end() || built->second.type == "EXECUTABLE")) {
        invocation.add_default("CMAKE_C_COMPILER", variant.files[name]);
        invocation.add_default("CMAKE_CXX_COMPILER", variant.files[name]);
      }
    }
  }

private:
  /// What the scripts of caches/stage-external.cmake need, as shell assignments.
  [[nodiscard]] std::string external_settings(const StageSpec& stage, const Flags& flags) const {
    const Toolchain& compiler = tools_.compiler;
    const auto driver = [&](const fs::path& program, const char* otherwise) {
      Strings words{program.empty() ? otherwise : program.string()};
      append(words, compiler.target_flags);
      return shell_join(words);
    };
    Strings options = stage_launcher(request_, tools_, stage.kind);
    options.front() = "--external";
    const std::map<std::string, std::string> values{
        {"tree", layout_.tree(stage.name)},
        {"cc", driver(compiler.cc, "cc")},
        {"cxx", driver(compiler.cxx, "c++")},
        {"ar", compiler.ar.empty() ? "ar" : shell_quote(compiler.ar.string())},
        {"ranlib", compiler.ranlib.empty() ? "ranlib" : shell_quote(compiler.ranlib.string())},
        {"options", shell_join(options)},
        // An inner build does not see its flags change, so new ones must empty the tree.
        {"flags", hash_text(to_text(Json{flags.compile, flags.link, flags.lto_link}))}};
    Strings assignments;
    for (const auto& [name, value] : values)
      assignments.push_back(name + "=" + shell_quote(value));
    return join(assignments, " ");
  }

  [[nodiscard]] Flags flags_for(const StageSpec& stage) const {
    const Toolchain& compiler = tools_.compiler;
    const fs::path tree = layout_.tree(stage.name);
    const CmakeSettings settings = settings_for(request_.pipeline, stage.kind);
    Flags flags{.compile = settings.cflags, .link = settings.ldflags};
    flags.add(instrument_flags(compiler, stage.counters, tree));
    if (!stage.counter_profile.empty())
      flags.add(profile_use_flags(compiler, stage.counter_profile, tree));
    flags.add(lto_flags(compiler, stage.lto, "thinlto-cache"));
    flags.add(whole_debug_info_flags(compiler));
    return flags.add(stage.flags);
  }

  const Request& request_;
  const Tools& tools_;
  Layout layout_;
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

std::unique_ptr<Project> make_cmake_project(const Request& request, const Tools& tools) {
  return std::make_unique<CmakeProject>(request, tools);
}

} // namespace pgo_build
