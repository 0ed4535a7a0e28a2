// Configures a stage's tree, and checks what CMake made of it.
#pragma once

#include "pgo_build/build/stage.hpp"

namespace pgo_build {

StepRef<Configured> add_configure(Plan& plan, const Stage& stage);

inline std::string configure_step_name(const std::string& stage) { return stage + ".configure"; }

} // namespace pgo_build
