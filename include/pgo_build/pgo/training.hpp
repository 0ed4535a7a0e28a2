// A round of training: every workload in one stage, and the merge of their profiles.
#pragma once

#include "pgo_build/pgo/merge.hpp"
#include "pgo_build/workload/train.hpp"

namespace pgo_build {

/// What a profile is made from.
struct Training {
  std::optional<Profile> given; ///< By --use-profile; then there are no workloads.
  std::vector<Workload> workloads;
  std::map<std::string, StepId> imports; ///< For each workload that names stored profiles.
};

struct TrainingRound {
  std::optional<Tree> tree; ///< Unset if every workload names stored profiles.
  RecorderMaker recorder;
  MergeRules rules;
  std::string step_prefix = "train.";
  /// If set, a further round follows, and this one's merge has this name and is not published.
  std::string early_merge;
};

Profile add_training_round(Plan& plan, const Training& training, const TrainingRound& round);

/// The pipeline's choices about counters.
inline CounterOptions counter_options(const Plan& plan, bool partial_training = false) {
  return {plan.request.pipeline.continuous, plan.request.pipeline.atomic_counters,
          partial_training};
}

/// The step that compiles what a training stage links in.
inline constexpr const char* training_runtime_step = "instrumented.runtime";

/// Where the user finds the profile.
fs::path published_profile(const Plan& plan);

/// Refuses a clang that lacks a library of compiler-rt, such as "profile", if the run trains.
void need_runtime(const Request& request, Tools& tools, const std::string& name);

} // namespace pgo_build
