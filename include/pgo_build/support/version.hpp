// This release of pgo-build.
#pragma once

#include <string>

namespace pgo_build {

/// Such as "0.2.0".
std::string pgo_build_version();

} // namespace pgo_build
