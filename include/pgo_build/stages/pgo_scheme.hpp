// One way to do PGO. Each has a file of its own, and a line in `scheme_for`.
#pragma once

#include "pgo_build/actions/merge.hpp"
#include "pgo_build/actions/recorder.hpp"
#include "pgo_build/stages/stage.hpp"
#include "pgo_build/stages/variants.hpp"

namespace pgo_build {

struct PgoScheme {
  std::string profile_kind; ///< As the profile layer names it.
  /// Adds the steps up to "profile.merge".
  void (*collect)(Plan& plan);
  /// Makes a stage read the profile.
  void (*apply)(const Plan& plan, StageSpec& spec, const fs::path& profile);
  /// What checks, after the optimized build, that the profile was used; may be null.
  std::unique_ptr<Action> (*audit)(const Plan& plan, const fs::path& profile, const Facts& facts);
};

PgoScheme clang_counter_scheme();
PgoScheme gcc_scheme();
PgoScheme sample_scheme();
PgoScheme contextual_scheme();
PgoScheme scheme_for(const Plan& plan);

/// Running every workload in one stage, and merging their profiles.
struct TrainingRound {
  std::string stage = "instrumented";
  std::string step_prefix = "train.";
  std::string merge_step = "profile.merge";
  std::string first_round; ///< The merge step of the round that this one adds to, if any.
  /// Gets the workload and a folder of its own.
  std::function<std::unique_ptr<Recorder>(const BoundWorkload& bound, const fs::path& raw)>
      recorder;
  std::function<void(Merge& merge, const Facts& facts)> adjust_merge;
};

void add_training_round(Plan& plan, const TrainingRound& round);

/// Adds the step that runs one workload under a recorder.
void add_training_step(Plan& plan, Step step, const Workload& workload,
                       const std::function<Variant(const Facts&)>& variant,
                       const std::function<std::unique_ptr<Recorder>(const BoundWorkload&,
                                                                     const fs::path&)>& recorder);

} // namespace pgo_build
