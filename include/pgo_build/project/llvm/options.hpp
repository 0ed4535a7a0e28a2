// The flags that only LLVM has.
#pragma once

#include "pgo_build/pipeline/pipeline.hpp"

namespace pgo_build {

struct LlvmOptions {
  fs::path stage1_dir; ///< Absolute, or empty.
  bool full_training = false;
  bool plain_link = false;
  Strings bolt_projects;
  Strings bolt_targets;
  Definitions bolt_defines;
};

/// True if the product is clang, which is trained and verified as a whole prefix.
inline bool is_toolchain(const Pipeline& pipeline) { return contains(pipeline.targets, "clang"); }

} // namespace pgo_build
