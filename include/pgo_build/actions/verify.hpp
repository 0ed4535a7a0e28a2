// Proves that a prefix is fit to ship.
#pragma once

#include "pgo_build/actions/prefix.hpp"
#include "pgo_build/engine/action.hpp"

namespace pgo_build {

struct Verify {
  Prefix prefix;
  fs::path out; ///< Nothing shipped may depend on another file below it.
  bool is_toolchain = false;
  fs::path work;
};

std::unique_ptr<Action> make_action(Verify settings);

/// Checks the prefix where it stands. It may fill `work`.
void verify_prefix(const Verify& settings, StepContext& context);

/// Builds and runs programs with as much of a clang toolchain as `prefix` holds.
void verify_toolchain(const fs::path& prefix, const fs::path& work, StepContext& context);
Commands preview_toolchain_checks(const fs::path& prefix, const fs::path& work);

} // namespace pgo_build
