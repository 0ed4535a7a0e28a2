// Configures a stage's tree, and checks what CMake made of it.
#pragma once

#include "pgo_build/build/observations.hpp"
#include "pgo_build/build/stage.hpp"

namespace pgo_build {

StepRef<Configured> add_configure(Plan& plan, const Stage& stage);

/// All that a configure or a build may read of the project.
SourceFolder source_folder_of(const Plan& plan);

/// The saved result of a stage's configure; empty if it has none.
Configured last_configured(const Layout& layout, const std::string& stage);

inline std::string configure_step_name(const std::string& stage) { return stage + ".configure"; }

} // namespace pgo_build
