// An install prefix in the making, as the steps that make one describe it.
#pragma once

#include "pgo_build/engine/action.hpp"
#include "pgo_build/plan/variant.hpp"
#include "pgo_build/report/figures.hpp"

namespace pgo_build {

/// Paths are relative to `root`.
struct Prefix {
  fs::path root;
  std::map<std::string, fs::path> products; ///< By target; may be symbolic links.
  /// The project's other shared libraries and plugins that ship, by target.
  std::map<std::string, fs::path> libraries;
  Paths library_folders;  ///< Those that hold shared libraries which other files need.
  Paths outside;          ///< What the project installs below "/", not below its prefix.
  Paths to_strip;         ///< Files that the project would have stripped, were it not for BOLT.
  std::uint64_t size = 0; ///< Of `target_files`, when `measure` was last called.
  std::string shape;      ///< The `shape_of` its root, as it was installed.

  /// False if there is none, or --low-disk has deleted it.
  [[nodiscard]] bool is_there() const { return !root.empty() && !OutFolder::is_discarded(root); }
  /// The products and the libraries.
  [[nodiscard]] std::map<std::string, fs::path> target_files() const;
  /// What a step that makes another prefix from this one depends on, apart from the contents.
  void describe(Inputs& inputs) const;
  void measure();
  /// The real file of a product or a library.
  [[nodiscard]] fs::path file_of(const std::string& target) const {
    return real_path(root / target_files().at(target));
  }
  /// A second prefix, of hard links to this one's files.
  [[nodiscard]] Prefix linked_at(const fs::path& new_root, const OutFolder& out) const;
  /// Makes a real copy, whose files a workload may write into.
  void copy_to(const fs::path& new_root, StepContext& context) const;
  /// Makes the variant of a build tree name these files. With `in_tree` they also replace the
  /// tree's own, so that its helpers and tests reach them.
  void stand_in(Variant& variant, bool in_tree) const;
};
#define PGO_BUILD_PREFIX_FIELDS                                                                    \
  root, products, libraries, library_folders, outside, to_strip, size, shape
PGO_BUILD_JSON(Prefix, PGO_BUILD_PREFIX_FIELDS)

/// A prefix in which BOLT has rewritten some files.
struct BoltedPrefix : Prefix {
  std::vector<BoltedFile> files;
  Strings args;
};
PGO_BUILD_JSON(BoltedPrefix, PGO_BUILD_PREFIX_FIELDS, files, args)

/// The profiles that BOLT read.
struct BoltHashes {
  std::map<std::string, std::string> hashes; ///< By the file's name.
};
PGO_BUILD_JSON(BoltHashes, hashes)

/// The programs and shared libraries below `root`.
Paths loadable_files(const fs::path& root);

/// A hash of what a hash of the contents misses: modes, and the text of symbolic links.
std::string shape_of(const fs::path& root);

} // namespace pgo_build
