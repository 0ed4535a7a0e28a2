// An install prefix in the making.
#pragma once

#include "pgo_build/support/json.hpp"

namespace pgo_build {

/// The facts of each step that makes a prefix.
struct Prefix {
  fs::path root;
  std::map<std::string, fs::path> products; ///< Relative to `root`; may be symbolic links.
  Paths library_folders;                    ///< Relative; those that hold shared libraries.
  std::uint64_t size = 0;                   ///< Of the products.

  /// Empty for the facts of a step that has not run.
  static Prefix from(const Json& facts);
  /// Measures the products too.
  [[nodiscard]] Json to_facts() const;

  /// The real file of a product.
  [[nodiscard]] fs::path file_of(const std::string& product) const {
    return real_path(root / products.at(product));
  }
  /// A second prefix, of hard links to this one's files.
  [[nodiscard]] Prefix linked_at(const fs::path& new_root) const;
};

/// The programs and shared libraries below `root`.
Paths loadable_files(const fs::path& root);

} // namespace pgo_build
