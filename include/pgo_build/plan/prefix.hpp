// An install prefix in the making, as the steps that make one describe it.
#pragma once

#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/json.hpp"

namespace pgo_build {

struct Prefix {
  fs::path root;
  std::map<std::string, fs::path> products; ///< Relative to `root`; may be symbolic links.
  Paths library_folders;                    ///< Relative; those that hold shared libraries.
  std::uint64_t size = 0;                   ///< Of the products, when `measure` was last called.

  void measure();
  /// The real file of a product.
  [[nodiscard]] fs::path file_of(const std::string& product) const {
    return real_path(root / products.at(product));
  }
  /// A second prefix, of hard links to this one's files.
  [[nodiscard]] Prefix linked_at(const fs::path& new_root, const OutFolder& out) const;
};
PGO_BUILD_JSON(Prefix, root, products, library_folders, size)

struct BoltedFile {
  fs::path file; ///< Relative to the prefix.
  std::uint64_t functions = 0;
  std::uint64_t with_profile = 0;
  std::vector<std::uint64_t> taken_branches; ///< Before, then after.
};
PGO_BUILD_JSON(BoltedFile, file, functions, with_profile, taken_branches)

/// A prefix in which BOLT has rewritten some files.
struct BoltedPrefix : Prefix {
  std::vector<BoltedFile> files;
  Strings args;
};
PGO_BUILD_JSON(BoltedPrefix, root, products, library_folders, size, files, args)

/// The profiles that BOLT read.
struct BoltHashes {
  std::map<std::string, std::string> hashes; ///< By the file's name.
};
PGO_BUILD_JSON(BoltHashes, hashes)

/// The programs and shared libraries below `root`.
Paths loadable_files(const fs::path& root);

} // namespace pgo_build
