// How the programs of a toolchain are linked.
#pragma once

#include "pgo_build/cmake/invocation.hpp"

namespace pgo_build {

/// What follows -fuse-ld=.
std::string linker_of(const CmakeInvocation& invocation);

/// Adds the objects that ask for huge pages. `invocation` must have its build type, as below.
void link_for_speed(CmakeInvocation& invocation, const Paths& objects);

/// Links the programs at a fixed address, or else as LLVM does.
void choose_addresses(CmakeInvocation& invocation, bool fixed);

/// Names the binutils and the like for caches/llvm-project.cmake, apart from `products`.
void link_small_tools_quickly(CmakeInvocation& invocation, const Strings& products);

} // namespace pgo_build
