// Puts other versions of some files into a build tree for a while, so that a workload reaches them
// by any route: a path, ctest, a symbolic link or the dynamic loader.
#pragma once

#include "pgo_build/support/files.hpp"

#include <map>

namespace pgo_build {

/// The stand-in for each file of a tree.
using Swaps = std::map<fs::path, fs::path>;

/// Each original moves into a folder in the tree, under its own relative path. That folder is the
/// journal: whatever a kill leaves in it goes back before the tree is next built.
class SwappedFiles {
public:
  SwappedFiles(fs::path tree, const Swaps& swaps);
  SwappedFiles(const SwappedFiles&) = delete;
  SwappedFiles& operator=(const SwappedFiles&) = delete;
  ~SwappedFiles();

private:
  fs::path tree_;
};

void restore_swapped_files(const fs::path& tree);

} // namespace pgo_build
