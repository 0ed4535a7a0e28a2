// An allocator is linked only into a program for which it takes over, and keeps the contracts.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

/// The file of the pipeline's mimalloc or jemalloc. A missing one is bad input.
fs::path find_allocator(const Plan& plan);

/// Throws if the allocator `name`, in `file`, cannot serve `program`, which was built without it.
/// Returns the libraries that the link must name before it.
Strings fit_allocator(const std::string& name, const fs::path& file, const fs::path& program);

/// Throws unless `program`, which was linked with the archive of `name`, gives that allocator to
/// the C library too.
void require_allocator_exported(const std::string& name, const fs::path& program);

} // namespace pgo_build
