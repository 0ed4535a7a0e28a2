// What this machine has for a request. Finding it out is the only part of planning that runs
// anything, and it refuses whatever would fail later.
#pragma once

#include "pgo_build/stages/request.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/toolchain/bolt.hpp"

namespace pgo_build {

struct Tools {
  Toolchain host;     ///< Builds stage1.
  Toolchain compiler; ///< Builds every other stage.
  bool builds_stage1 = false;
  Strings tablegens; ///< Those of --stage1-dir that fit the source.
  /// Has an llvm-profdata that reads what `compiler` reads, before stage1 exists; if there is one.
  std::optional<Toolchain> profile_reader;
  fs::path contextual_runtime;

  BoltMode bolt_mode = BoltMode::Off; ///< Never Auto.
  Bolt bolt;
  bool bolt_from_stage1 = false;
  bool branch_stacks = false; ///< For --pgo=sample.
  fs::path llvm_strip;

  std::map<fs::path, InitialCache> caches;
  Strings launcher;
  Strings warnings;

  /// Something is missing. A dry run only warns of it, and goes on.
  void lacks(const Request& request, const Error& error);
};

Tools find_tools(const Request& request);

/// Refuses flags and pipeline fields that contradict each other or name what is not there.
void validate(const Request& request);

/// The user's caches and definitions for a stage, from the pipeline and then the flags.
CmakeInvocation user_invocation(const Request& request, const Tools& tools,
                                const std::string& stage);
/// The pipeline's "cmake" and its entry in "stages", joined.
CmakeSettings settings_for(const Pipeline& pipeline, const std::string& stage);

} // namespace pgo_build
