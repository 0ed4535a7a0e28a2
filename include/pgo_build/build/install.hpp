// Installs a built tree into a staging folder that works wherever it is moved.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

StepRef<Prefix> add_install(Plan& plan, const std::string& id, const Tree& tree,
                            const StepIds& after = {});

} // namespace pgo_build
