// The flags of BOLT that are not pipeline keys too.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct BoltOptions {
  std::string program;
  bool optional = false;
  Strings products;
  fs::path use_profile;
  bool infer_stale = false;
};

} // namespace pgo_build
