#include "pgo_build/support/version.hpp"

namespace pgo_build {

std::string pgo_build_version() { return PGO_BUILD_VERSION; }

} // namespace pgo_build
