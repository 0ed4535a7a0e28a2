// The flags that only LLVM has, apart from those that are pipeline keys too.
#pragma once

#include "pgo_build/pipeline/pipeline.hpp"

namespace pgo_build {

struct LlvmOptions {
  fs::path stage1_dir;         ///< Absolute, or empty.
  std::string training;        ///< "standard", "full", or empty for the pipeline's.
  bool has_train_flag = false; ///< --train has replaced the pipeline's training.
  bool plain_link = false;
  Strings bolt_projects;
  Strings bolt_targets;
  Definitions bolt_defines;

  [[nodiscard]] bool full_training() const { return training == "full"; }
};

/// True if the product is clang, which is trained and verified as a whole prefix.
inline bool is_toolchain(const Pipeline& pipeline) { return contains(pipeline.targets, "clang"); }

} // namespace pgo_build
