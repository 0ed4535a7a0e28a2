// Runs one training workload, and keeps its profile.
#pragma once

#include "pgo_build/actions/recorder.hpp"
#include "pgo_build/actions/workload_commands.hpp"

namespace pgo_build {

/// Facts: the recorder's, and "empty" if a workload that may fail left no profile.
struct Train {
  BoundWorkload bound;
  std::shared_ptr<Recorder> recorder;
  fs::path raw; ///< The recorder's working folder, deleted at the end.
  fs::path output;
};

std::unique_ptr<Action> make_action(Train settings);

} // namespace pgo_build
