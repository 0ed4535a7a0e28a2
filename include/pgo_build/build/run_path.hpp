// Makes the files of a prefix find their libraries and link targets relative to themselves.
#pragma once

#include "pgo_build/engine/out_folder.hpp"

#include <set>

namespace pgo_build {

struct Relocation {
  fs::path root;
  fs::path configured;       ///< The prefix that the project was configured for.
  Paths build_folders;       ///< An RPATH into one of these must go.
  std::set<fs::path> copied; ///< Files that came straight from the tree, with its RPATH.
  Paths left_absolute;       ///< Links that will live outside the prefix; relative to `root`.
};

/// Returns the folders, relative to the root, that hold libraries which other files need.
Paths make_relocatable(const Relocation& relocation, const OutFolder& out);

} // namespace pgo_build
