// Refuses another program's profile, for the kinds whose use the compiler does not report.
#pragma once

#include "pgo_build/actions/built_tree.hpp"
#include "pgo_build/engine/action.hpp"
#include "pgo_build/profile/profile.hpp"

namespace pgo_build {

struct SymbolAudit {
  BuiltTree built;
  fs::path profile;
  fs::path llvm_profdata;
  bool has_line_tables = false; ///< Without them a mismatch is not sure, and only a warning.
};

std::unique_ptr<Action> make_action(SymbolAudit settings);

/// A hash of a name without a static function's "FILE;", BOLT's "/1" or ThinLTO's ".llvm.N".
std::uint64_t symbol_key(std::string_view name);

/// The share of a profile's counts that are in functions which one of `files` defines.
double share_in_symbols(const fs::path& profile, const Paths& files, const ProfileTools& tools);

} // namespace pgo_build
