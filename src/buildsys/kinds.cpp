#include "pgo_build/buildsys/kinds.hpp"

#include "pgo_build/buildsys/afresh/system.hpp"
#include "pgo_build/buildsys/cmake/plain.hpp"
#include "pgo_build/buildsys/cmake/tools.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

struct KindOfProject {
  ProjectKind kind;
  const char* program;
  const char* files; ///< Any of them shows the kind.
};

/// In the order in which they are looked for.
constexpr std::array<KindOfProject, 3> kinds_of_project{
    {{ProjectKind::Cmake, "cmake", "CMakeLists.txt"},
     {ProjectKind::Meson, "meson", "meson.build"},
     {ProjectKind::Make, "make",
      "configure configure.ac configure.in auto/configure GNUmakefile makefile Makefile"}}};

bool has_files_of(const KindOfProject& kind, const fs::path& folder) {
  return std::ranges::any_of(split(kind.files, ' '), [&](const std::string& name) {
    std::error_code unreadable;
    return fs::is_regular_file(folder / name, unreadable);
  });
}

/// Null for CMake.
std::unique_ptr<Adapter> adapter_for(const Request& request) {
  if (request.pipeline.kind == ProjectKind::Meson)
    return meson_adapter(request.source);
  return request.pipeline.kind == ProjectKind::Make ? make_adapter(request.source) : nullptr;
}

void refuse_what_only_cmake_takes(const Pipeline& pipeline) {
  for (const auto& [flag, given] : {std::pair{"--toolchain", !pipeline.toolchain.empty()},
                                    {"--preset", !pipeline.preset.empty()},
                                    {"--external-projects", pipeline.external_projects}})
    if (given)
      throw bad_input(fmt::format("{} is only for CMake, and this project builds with {}", flag,
                                  settings_key(pipeline.kind)),
                      "leave the flag or its key out; --configure-arg takes --cross-file=FILE for "
                      "Meson, and --host=TRIPLE for configure");
}

} // namespace

std::optional<ProjectKind> kind_of_project(const fs::path& folder) {
  for (const KindOfProject& kind : kinds_of_project)
    if (has_files_of(kind, folder) && (kind.kind != ProjectKind::Make || !is_build_folder(folder)))
      return kind.kind;
  return std::nullopt;
}

Error no_project_in(const fs::path& folder, const std::string& fix) {
  return bad_input(folder.string() + " has no CMakeLists.txt, meson.build, configure or makefile",
                   fix);
}

void require_project(const fs::path& folder, const Pipeline& pipeline) {
  const KindOfProject& kind =
      *std::ranges::find(kinds_of_project, pipeline.kind, &KindOfProject::kind);
  const ProjectSettings& settings = pipeline.settings;
  // With these, the pipeline may name a script or a makefile of any name.
  if (has_files_of(kind, folder) || !settings.configure_script.empty() ||
      !settings.build_args.empty())
    return;
  const std::string fix = "correct --source-dir, or \"source\" in the pipeline file";
  if (!kind_of_project(folder))
    throw no_project_in(folder, fix);
  throw bad_input(
      fmt::format("{} has no {}", folder.string(),
                  kind.kind == ProjectKind::Make ? "configure or makefile" : kind.files),
      "choose another --kind, or " + fix);
}

bool is_build_folder(const fs::path& folder) {
  std::error_code unreadable;
  return (fs::exists(folder / "CMakeFiles", unreadable) ||
          fs::exists(folder / "CMakeCache.txt", unreadable) ||
          fs::exists(folder / "meson-private", unreadable)) &&
         !fs::exists(folder / "CMakeLists.txt", unreadable);
}

ProjectKind some_usable_kind() {
  for (const KindOfProject& kind : kinds_of_project)
    if (!find_program(kind.program).empty())
      return kind.kind;
  return ProjectKind::Cmake;
}

Tools find_build_tools(const Request& request) {
  Tools tools{.launcher = request.project.launcher};
  const std::unique_ptr<Adapter> adapter = adapter_for(request);
  if (!adapter) {
    find_cmake_tools(request, tools);
    return tools;
  }
  refuse_what_only_cmake_takes(request.pipeline);
  if (request.out.string().find_first_of(":\n") != std::string::npos)
    throw bad_input("the out folder " + request.out.string() +
                        " holds a colon or a line break, and so cannot go on PATH",
                    "choose another --out-dir");
  for (const auto& [program, package] : adapter->programs(request.pipeline.settings))
    tools.need_program(request, program, package);
  return tools;
}

Toolchain find_compiler(const Request& request, Tools& tools, StageKind stage,
                        const std::string& clang_only) {
  const std::unique_ptr<Adapter> adapter = adapter_for(request);
  if (!adapter)
    return take_compiler(request, tools, cmake_compiler(request, tools, stage), clang_only);
  CompilerChoice choice = adapter->compiler(settings_for(request.pipeline, stage));
  const std::string own = choice.cc;
  if (!request.pipeline.compiler.empty()) {
    choice.cc = request.pipeline.compiler;
    choice.cxx.clear();
  }
  const Toolchain compiler = take_compiler(request, tools, choice, clang_only);
  if (choice.names_system && own != choice.cc && !find_program(own).empty() &&
      probe_toolchain(own, "", target_flags_in(choice.flags)).cross != compiler.cross)
    throw bad_input(
        fmt::format("--compiler names {}, but the cross build's own is {}", choice.cc, own),
        "leave --compiler out, or name one for the same machine");
  return compiler;
}

std::unique_ptr<BuildSystem> make_build_system(const Request& request, const Tools& tools) {
  if (std::unique_ptr<Adapter> adapter = adapter_for(request))
    return std::make_unique<AfreshSystem>(request, tools, std::move(adapter));
  return make_plain_cmake(request, tools);
}

} // namespace pgo_build
