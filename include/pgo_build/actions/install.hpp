// Installs a built tree into a staging folder that works wherever it is moved.
#pragma once

#include "pgo_build/actions/built_tree.hpp"
#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/engine/action.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

namespace pgo_build {

/// Facts: a Prefix.
struct Install {
  BuildTool tool;
  Toolchain toolchain;
  fs::path tree;
  BuiltTree built;
  std::optional<Strings> targets; ///< Those that install. Unset: the project's rules.
  Strings products;               ///< Each is shipped, whether or not a rule installs it.
  fs::path root;
};

std::unique_ptr<Action> make_action(Install settings);

} // namespace pgo_build
