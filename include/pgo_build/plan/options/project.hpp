// The flags that say how the project is compiled.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct ProjectOptions {
  Strings launcher;
  Strings remote;
  bool parse_cache = true;
  bool debug_info_in_training = false;
};

} // namespace pgo_build
