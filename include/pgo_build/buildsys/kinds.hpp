// Which build system a project has, and the adapter for it.
#pragma once

#include "pgo_build/build/build_system.hpp"

namespace pgo_build {

/// By the files in its top folder; nothing if there are none.
std::optional<ProjectKind> kind_of_project(const fs::path& folder);
/// Refuses a folder that lacks the files of the pipeline's kind.
void require_project(const fs::path& folder, const Pipeline& pipeline);
Error no_project_in(const fs::path& folder, const std::string& fix);
/// True for a folder that CMake or Meson has generated.
bool is_build_folder(const fs::path& folder);
/// One whose tools are installed, if there is any.
ProjectKind some_usable_kind();

/// Those of the build system. The features add what they need.
Tools find_build_tools(const Request& request);
/// The installed compiler that a stage would take, else the default. `clang_only` is empty, or
/// names a setting that the default must be a clang for.
Toolchain find_compiler(const Request& request, Tools& tools, StageKind stage,
                        const std::string& clang_only = "");

/// For a plain project. It keeps references to its arguments.
std::unique_ptr<BuildSystem> make_build_system(const Request& request, const Tools& tools);

} // namespace pgo_build
