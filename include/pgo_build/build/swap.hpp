// Puts other versions of some files into a build tree for a while, so that a workload reaches them
// by any route: a path, ctest, a symbolic link or the dynamic loader.
#pragma once

#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/plan/variant.hpp"

namespace pgo_build {

/// Each original moves into a folder in the tree, under its own relative path. That folder is the
/// journal: whatever a kill leaves in it goes back before the tree is next built.
class SwappedFiles {
public:
  SwappedFiles(fs::path tree, const Swaps& swaps, const OutFolder& out);
  SwappedFiles(const SwappedFiles&) = delete;
  SwappedFiles& operator=(const SwappedFiles&) = delete;
  ~SwappedFiles();

  /// A stand-in that something has written over or deleted; empty if there is none.
  [[nodiscard]] fs::path replaced() const;

private:
  fs::path tree_;
  std::map<fs::path, fs::file_time_type> dates_;
  const OutFolder& out_;
};

void restore_swapped_files(const fs::path& tree, const OutFolder& out);

} // namespace pgo_build
