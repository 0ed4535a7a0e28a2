// The copy of a profile that one stage reads.
#pragma once

#include "pgo_build/engine/step_context.hpp"

#include <set>

namespace pgo_build {

struct ProfileCopy {
  fs::path from;
  fs::path to;            ///< It has its folder to itself.
  fs::path llvm_profdata; ///< Empty for a kind of profile whose names hold no paths.
};

void place_profile(const ProfileCopy& copy, const OutFolder& out);

/// A static function's name in a profile holds the path of its source. This renames, in the copy,
/// those whose source was in another stage's tree or in another checkout.
void adapt_profile(const ProfileCopy& copy, const Paths& sources, const fs::path& source_dir,
                   const fs::path& tree, Runner& runner);

/// For each of `profiled` that is not among `sources` but stands for one of them, which one.
std::map<std::string, std::string> match_moved_sources(const std::set<std::string>& profiled,
                                                       const Paths& sources,
                                                       const fs::path& source_dir,
                                                       const fs::path& tree);

} // namespace pgo_build
