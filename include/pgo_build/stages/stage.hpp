// The two steps of every stage: STAGE.configure and STAGE.build.
#pragma once

#include "pgo_build/actions/profile_copy.hpp"
#include "pgo_build/stages/plan.hpp"

namespace pgo_build {

struct Stage {
  StageSpec spec;
  Strings needs;
  Strings after;
  /// The step whose profile it reads; may be empty.
  std::string profile_step;
  /// Completes the spec with what only earlier steps know. Gets the stage's copy of the profile.
  std::function<void(StageSpec& spec, const fs::path& profile, const Facts& facts)> complete;
  bool profile_holds_paths = false;
  Paths linked_objects;
};

void add_stage(Plan& plan, const Stage& stage);
/// Adds the step `id`, which installs a stage into a prefix of the same name.
void add_install(Plan& plan, const std::string& id, const std::string& stage, const Strings& after);

/// A stage that is built to be trained. It skips --lto, which would cost time and change no count.
StageSpec training_stage_spec(const Plan& plan);

/// Adds a step that compiles a file of caches/, and returns the object's path, whose stem ends with
/// `tag`.
fs::path add_support_object(Plan& plan, const std::string& id, const std::string& name,
                            const std::string& tag = "");

/// Where a step of the merge leaves its profile.
fs::path merged_profile(const Plan& plan, const std::string& step);
/// The copy of a step's profile that a stage reads.
fs::path stage_profile(const Plan& plan, const std::string& stage, const std::string& step,
                       const Facts& facts);

} // namespace pgo_build
