// Whether BOLT is why the files about to ship fail.
#pragma once

#include "pgo_build/workload/control.hpp"

namespace pgo_build {

inline Control control_before_bolt(const Variant& tree, const Prefix& prefix) {
  return {"the files from before BOLT", tree, prefix};
}

inline constexpr const char* bolt_fix =
    "check any --bolt-arg, or leave a file out with --bolt-product";

/// Says that what failed with `error` passes on that control. `way_out` ships without BOLT; it is
/// empty where the run does that anyway.
inline Error blame_bolt(const Error& error, const std::string& way_out = "add --bolt-optional") {
  std::string fix = bolt_fix;
  if (!way_out.empty())
    fix += "; to ship the build from before BOLT, " + way_out;
  return {ExitCode::GateFailed,
          std::string(error.what()) + " after BOLT, and passes on the files from before it", fix,
          error.evidence};
}

} // namespace pgo_build
