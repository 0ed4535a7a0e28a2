// LLVM's backends, and the triples that reach them.
#pragma once

#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

/// Empty for a processor that is not known here.
std::string backend_of(const std::string& triple);
std::string host_triple();
/// True if programs for this triple run on this machine.
bool is_native(const std::string& triple);

/// The backends of the product, by LLVM's names.
Strings shipped_backends(const LlvmSetup& setup);

/// What makes clang compile freestanding C with a backend; empty if nothing known does.
Strings flags_to_reach(const std::string& backend);

} // namespace pgo_build
