// Any project but LLVM: the pipeline names its products and its training.
#pragma once

#include "pgo_build/plan/project.hpp"

namespace pgo_build {

std::unique_ptr<Project> make_plain_project(const Request& request, const Tools& tools);

} // namespace pgo_build
