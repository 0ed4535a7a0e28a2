// The flags of PGO that are not pipeline keys too.
#pragma once

#include "pgo_build/support/files.hpp"

#include <optional>

namespace pgo_build {

struct PgoOptions {
  fs::path profile_output;
  fs::path stored_profile; ///< What --use-profile names.
  fs::path use_profile;    ///< The same, unless --retrain-below has set it aside.
  fs::path export_folder;
  std::optional<double> min_applied;
  std::optional<double> retrain_below;
  bool is_reviewed = true; ///< Steps find out how much of the profile applied, and what it misses.
};

} // namespace pgo_build
