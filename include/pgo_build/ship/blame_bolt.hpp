// Whether BOLT is why the files about to ship fail.
#pragma once

#include "pgo_build/workload/control.hpp"

namespace pgo_build {

inline Control control_before_bolt(const Variant& tree, const Prefix& prefix) {
  return {"the files from before BOLT", tree, prefix};
}

/// Says that what failed with `error` passes on that control.
inline Error blame_bolt(const Error& error) {
  return {ExitCode::GateFailed,
          std::string(error.what()) + " after BOLT, and passes on the files from before it",
          "check any --bolt-arg, leave a file out with --bolt-product, or add --bolt-optional to "
          "ship the build from before BOLT",
          error.evidence};
}

} // namespace pgo_build
