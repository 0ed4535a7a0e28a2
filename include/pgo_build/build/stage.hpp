// The two steps of every stage: STAGE.configure and STAGE.build.
#pragma once

#include "pgo_build/plan/plan.hpp"

namespace pgo_build {

struct Stage {
  StageSpec spec;
  StepIds needs;
  StepIds after;
  std::optional<Profile> profile; ///< The stage reads a copy of it.
  bool profile_holds_paths = false;
  Paths linked_objects; ///< Named by link flags, where no build tool tracks them.
  /// They complete the spec in turn, with what only earlier steps know.
  std::vector<std::function<void(StageSpec& spec, const Results& results)>> completions;
};

Tree add_stage(Plan& plan, Stage stage);

/// A stage that is built to be trained. It skips --lto, which would cost time and change no count.
StageSpec training_stage_spec(const Plan& plan);

/// Where a stage's copy of a profile is. Its name holds the profile's hash, since build tools do
/// not track a profile's contents.
fs::path stage_profile(const Plan& plan, const std::string& stage, const Profile& profile,
                       const Results& results);

inline std::string configure_step_name(const std::string& stage) { return stage + ".configure"; }

/// Runs a build tool, and reports its counter as the step's progress.
RunOptions with_progress(StepContext& context);

} // namespace pgo_build
