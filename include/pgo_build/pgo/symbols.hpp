// Matches the functions of a profile with the symbols of programs.
#pragma once

#include "pgo_build/profile/profile.hpp"

namespace pgo_build {

/// A hash of a name without a static function's "FILE;", BOLT's "/1" or ThinLTO's ".llvm.N".
std::uint64_t symbol_key(std::string_view name);

/// The share of a profile's counts that are in functions which one of `files` defines.
double share_in_symbols(const fs::path& profile, const Paths& files, const ProfileTools& tools);

} // namespace pgo_build
