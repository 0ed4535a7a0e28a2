// This release of pgo-build.
#pragma once

#include <string>

namespace pgo_build {

/// Such as "0.2.0".
std::string pgo_build_version();

/// Of two version numbers such as "2.4" and "2.17". An empty one is the earliest.
std::string later_version(const std::string& one, const std::string& other);

} // namespace pgo_build
