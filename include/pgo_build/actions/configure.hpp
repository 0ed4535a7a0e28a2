// Configures a stage's tree, and checks what CMake made of it.
#pragma once

#include "pgo_build/actions/profile_copy.hpp"
#include "pgo_build/cmake/invocation.hpp"
#include "pgo_build/engine/action.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

namespace pgo_build {

/// Facts: "compiler", its fingerprint; "arguments"; "absent", of the optional targets.
struct Configure {
  CmakeInvocation invocation;
  Toolchain toolchain;
  Strings targets; ///< Each must exist.
  Strings optional_targets;
  Paths included_files; ///< Read by the configure, and named by its arguments.
  Paths linked_objects; ///< Named by link flags, where no build tool tracks them.
  std::optional<ProfileCopy> profile;
};

std::unique_ptr<Action> make_action(Configure settings);

} // namespace pgo_build
