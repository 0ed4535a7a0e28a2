// The copy of a checkout in which a stage builds, so that nothing writes to the user's own.
#pragma once

#include "pgo_build/engine/source_index.hpp"

namespace pgo_build {

/// The top of the git checkout that tracks the folder, since a build may read "../"; else itself.
fs::path checkout_of(const fs::path& source);

class SourceCopy {
public:
  /// Keeps dates and modes. Leaves out other build folders, and all for which `is_left_out` holds.
  /// git sees the copy as one more work tree, with an index of its own.
  SourceCopy(fs::path from, fs::path to, PathTest is_left_out);

  /// True if it holds a program, a library or an object, which an earlier build may have left.
  [[nodiscard]] bool has_binaries() const { return !binaries_.empty(); }
  /// True while it holds an object of one of its sources.
  [[nodiscard]] bool has_own_objects() const;
  /// A makefile that was generated in the user's folder names it, and would delete files there.
  void redirect_generated_files() const;
  /// Then make builds them again if it can, and keeps those that are prebuilt.
  void backdate_binaries() const;

private:
  void list(const fs::path& folder);
  void copy_file(const fs::path& name);
  void copy_link(const fs::path& name) const;
  void stand_in_for_git(const fs::path& folder) const;

  fs::path from_;
  fs::path to_;
  PathTest is_left_out_;
  std::uintmax_t bytes_ = 0;
  Paths entries_;  ///< Relative; a folder comes before what it holds.
  Paths binaries_; ///< In the copy.
};

} // namespace pgo_build
