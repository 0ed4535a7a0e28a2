// The flags of shipping.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct ShipOptions {
  bool strip = false;
  fs::path package;
};

} // namespace pgo_build
