// Gives untrained functions the names that their author knows them by.
#pragma once

#include "pgo_build/plan/built_tree.hpp"
#include "pgo_build/profile/comparison.hpp"

namespace pgo_build {

/// GCC's profiles know a function only by a number. This keeps the names from the programs'
/// symbols.
void write_gcc_names(const BuiltTree& built, const fs::path& file);
void name_gcc_functions(std::vector<UntrainedFunction>& functions, const fs::path& file);

} // namespace pgo_build
