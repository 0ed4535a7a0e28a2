// How the programs of a toolchain are linked, unless --plain-link is given.
#pragma once

#include "pgo_build/cmake/invocation.hpp"

namespace pgo_build {

/// What follows -fuse-ld=.
std::string linker_of(const CmakeInvocation& invocation);

/// Adds `heap_object`, and a fixed address unless the user's flags or linker decide otherwise.
/// `invocation` must have its build type.
void link_for_speed(CmakeInvocation& invocation, const fs::path& heap_object, bool does_lto);

/// Names the binutils and the like for caches/llvm-project.cmake, apart from `products`.
void link_small_tools_quickly(CmakeInvocation& invocation, const Strings& products);

} // namespace pgo_build
