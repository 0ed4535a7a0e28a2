// The flags of PGO that are not pipeline keys too.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct PgoOptions {
  fs::path profile_output;
  fs::path use_profile;
};

} // namespace pgo_build
