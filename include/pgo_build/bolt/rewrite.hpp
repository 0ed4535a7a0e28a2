// The optimizing call of llvm-bolt for one file, with the checks of its profile and its output.
#pragma once

#include "pgo_build/bolt/debug_info.hpp"
#include "pgo_build/plan/prefix.hpp"
#include "pgo_build/toolchain/bolt.hpp"

namespace pgo_build {

struct Rewriter {
  Bolt bolt;
  Strings args;
  fs::path root; ///< Of the prefix that holds the files.
  std::optional<unsigned> threads;
  bool stored = false; ///< A profile may be of another build.
  bool infers = false; ///< BOLT matches such a profile to the code by its blocks' hashes.
  DebugSettings debug; ///< Its `dwo_folder` gets a folder for each target.

  [[nodiscard]] Command command_for(const fs::path& file, const fs::path& profile) const;
  /// Rewrites a target's file, and the copies of it that other install rules made. It leaves a file
  /// alone if this run's own profile has no function of it.
  [[nodiscard]] std::vector<BoltedFile> rewrite(const std::string& target, const fs::path& file,
                                                const fs::path& profile,
                                                StepContext& context) const;
};

} // namespace pgo_build
