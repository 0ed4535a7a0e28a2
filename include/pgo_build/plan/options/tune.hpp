// The flags of the search for the fastest build.
#pragma once

#include <optional>

namespace pgo_build {

struct TuneOptions {
  bool enabled = false;
  std::optional<double> seconds; ///< No new candidate starts after this.
};

} // namespace pgo_build
