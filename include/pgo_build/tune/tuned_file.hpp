// tuned.json: a request written as a pipeline file.
#pragma once

#include "pgo_build/plan/request.hpp"

namespace pgo_build {

/// Its paths are absolute, so it works from any folder.
std::string tuned_file_text(const Request& request);

} // namespace pgo_build
