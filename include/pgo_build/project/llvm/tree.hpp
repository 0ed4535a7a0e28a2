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
  [[nodiscard]] unsigned major() const;
  /// A project, a runtime, or a tool of llvm/tools.
  [[nodiscard]] bool has(const std::string& project) const;
  /// Such a project is always built, and must not be named in LLVM_ENABLE_PROJECTS.
  [[nodiscard]] bool has_inside(const std::string& project) const;
  /// A list that the top CMakeLists.txt sets, such as LLVM_ALL_TARGETS; empty if it sets none.
  [[nodiscard]] Strings listed(const std::string& variable) const;
  /// The C++ sources below a folder such as "llvm/lib/Support" or "clang/lib".
  [[nodiscard]] Paths sources(const fs::path& folder) const;
  /// After 19, compiler-rt is built through LLVM_ENABLE_RUNTIMES.
  [[nodiscard]] bool compiler_rt_is_a_runtime() const;

private:
  fs::path llvm_;
};

} // namespace pgo_build
