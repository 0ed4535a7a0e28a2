// An LLVM checkout: the monorepo, or the old layout with its projects inside llvm/.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

class LlvmTree {
public:
  /// The llvm/ folder of a checkout given by its root or by that folder; empty if it is none.
  static fs::path find(const fs::path& folder);

  explicit LlvmTree(fs::path llvm) : llvm_(std::move(llvm)) {}

  /// Such as "19.1.4"; empty if the tree does not say.
  [[nodiscard]] std::string version() const;
  [[nodiscard]] bool has(const std::string& project) const;
  /// Such a project is always built, and must not be named in LLVM_ENABLE_PROJECTS.
  [[nodiscard]] bool has_inside(const std::string& project) const;
  /// How many sources all backends have together.
  [[nodiscard]] std::ptrdiff_t backend_sources() const;
  /// After 19, compiler-rt is built through LLVM_ENABLE_RUNTIMES.
  [[nodiscard]] bool compiler_rt_is_a_runtime() const;

private:
  fs::path llvm_;
};

} // namespace pgo_build
