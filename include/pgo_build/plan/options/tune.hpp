// The flags of the search for the fastest build.
#pragma once

#include "pgo_build/support/text.hpp"

#include <optional>

namespace pgo_build {

struct TuneOptions {
  bool enabled = false;
  std::optional<double> seconds;  ///< No new candidate starts after this.
  std::optional<Strings> allowed; ///< Replaces the pipeline's "tune_allow".
};

} // namespace pgo_build
