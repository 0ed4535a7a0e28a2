#include "pgo_build/project/cmake_project.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/plan/layout.hpp"

namespace pgo_build {
namespace {

class CmakeProject final : public Project {
public:
  CmakeProject(const Request& request, const Tools& tools)
      : request_(request), tools_(tools), layout_{request.out} {}

  [[nodiscard]] CmakeInvocation invocation(const StageSpec& stage,
                                           const Results& /*results*/) const override {
    CmakeInvocation invocation = user_invocation(request_, tools_, stage.kind);
    invocation.build = layout_.tree(stage.name);
    set_compiler(invocation);
    invocation.add_default("CMAKE_BUILD_TYPE", "Release");
    // The same in every stage, since a project may compile it in.
    invocation.add_default("CMAKE_INSTALL_PREFIX", layout_.final_folder());
    invocation.add_default("CMAKE_BUILD_RPATH_USE_ORIGIN", "ON");
    invocation.add_default("CMAKE_EXPORT_COMPILE_COMMANDS", "ON");

    const auto pass = [&](const std::string& name, const std::string& value) {
      if (!value.empty())
        invocation.add_new_flag("PGO_BUILD_" + name, value);
    };
    const std::string own_include = invocation.value("CMAKE_PROJECT_INCLUDE").value_or("");
    pass("PROJECT_INCLUDE", own_include);
    // A project or a toolchain file that sets one of these two variables hides the cache's value.
    if (own_include.empty())
      invocation.add_default("CMAKE_PROJECT_INCLUDE_BEFORE", included_files().front());
    invocation.add_flag("CMAKE_PROJECT_INCLUDE", included_files().front());
    const Flags flags = flags_for(stage);
    pass("COMPILE_OPTIONS", cmake_option_words(flags.compile));
    pass("LINK_OPTIONS", cmake_option_words(flags.link));
    pass("LTO_LINK_OPTIONS", cmake_option_words(flags.lto_link));
    pass("STRIP", flags.strip);
    pass("LTO", stage.lto == LtoMode::Project ? "" : to_string(stage.lto));
    pass("LAUNCHER", join(stage_launcher(request_, tools_), ";"));
    if (request_.generator == Generator::Ninja)
      pass("LINK_JOBS",
           std::to_string(link_jobs(stage.lto, invocation.value("CMAKE_BUILD_TYPE").value_or(""))));
    return invocation;
  }

  [[nodiscard]] Paths included_files() const override {
    return {layout_.cache_file("stage-flags.cmake")};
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
  void set_compiler(CmakeInvocation& invocation) const {
    const Toolchain& compiler = tools_.compiler;
    invocation.add_flag("CMAKE_C_COMPILER", compiler.cc);
    if (!compiler.cxx.empty())
      invocation.add_flag("CMAKE_CXX_COMPILER", compiler.cxx);
    // The system's archiver cannot index this compiler's LTO objects.
    if (!compiler.ar.empty() && !compiler.ranlib.empty()) {
      invocation.add_default("CMAKE_AR", compiler.ar);
      invocation.add_default("CMAKE_RANLIB", compiler.ranlib);
    }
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
    return flags.add(stage.flags);
  }

  const Request& request_;
  const Tools& tools_;
  Layout layout_;
};

} // namespace

std::unique_ptr<Project> make_cmake_project(const Request& request, const Tools& tools) {
  return std::make_unique<CmakeProject>(request, tools);
}

} // namespace pgo_build
