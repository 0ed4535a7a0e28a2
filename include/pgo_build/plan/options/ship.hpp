// The flags of shipping.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct ShipOptions {
  bool strip = false;
  bool rehearse = true;
  fs::path package;
  std::string package_folder; ///< The archive's top folder; empty for none.
};

} // namespace pgo_build
