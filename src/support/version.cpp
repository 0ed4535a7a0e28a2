#include "pgo_build/support/version.hpp"

#include <cstring>

namespace pgo_build {

std::string pgo_build_version() { return PGO_BUILD_VERSION; }

std::string later_version(const std::string& one, const std::string& other) {
  return ::strverscmp(one.c_str(), other.c_str()) < 0 ? other : one;
}

} // namespace pgo_build
