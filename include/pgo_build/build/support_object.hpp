// Compiles one of pgo-build's own small C files, for a stage to link in.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

struct SupportObject {
  StepId step;
  fs::path file;
};

/// Adds the step `id`, which compiles the file `name` of caches/. `tag` ends the object's stem.
SupportObject add_support_object(Plan& plan, const std::string& id, const std::string& name,
                                 const std::string& tag = "");

} // namespace pgo_build
