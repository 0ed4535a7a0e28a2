// Compiles one of pgo-build's own small C files, for a stage to link in.
#pragma once

#include "pgo_build/engine/action.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

namespace pgo_build {

struct CompileSupport {
  Toolchain toolchain;
  fs::path source;
  fs::path object;
  Strings flags;
};

std::unique_ptr<Action> make_action(CompileSupport settings);

} // namespace pgo_build
