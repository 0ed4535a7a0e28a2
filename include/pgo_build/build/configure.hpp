// Configures a stage's tree, and checks what CMake made of it.
#pragma once

#include "pgo_build/build/observations.hpp"
#include "pgo_build/build/stage.hpp"

namespace pgo_build {

StepRef<Configured> add_configure(Plan& plan, const Stage& stage);

/// All that a configure or a build may read of the project.
SourceFolder source_folder_of(const Plan& plan);

inline std::string configure_step_name(const std::string& stage) { return stage + ".configure"; }

} // namespace pgo_build
