// The values that planners hand each other: trees, profiles, and what can be shipped.
#pragma once

#include "pgo_build/engine/results.hpp"
#include "pgo_build/pipeline/pipeline.hpp"
#include "pgo_build/plan/built_tree.hpp"
#include "pgo_build/plan/prefix.hpp"
#include "pgo_build/toolchain/flags.hpp"

namespace pgo_build {

struct Configured {
  std::string compiler; ///< Its fingerprint.
  Strings arguments;    ///< Of cmake.
  Strings absent;       ///< The optional targets that the project lacks.
};
PGO_BUILD_JSON(Configured, compiler, arguments, absent)

/// A stage's build folder, and the two steps that make it.
struct Tree {
  std::string name;
  fs::path path;
  Strings targets;
  StepRef<Configured> configure;
  StepRef<BuiltTree> build;
};

/// What the run of a training workload found out.
struct Trained {
  std::optional<Strings> ran; ///< The targets that have counts, if that can be told.
  std::string event;          ///< What perf really sampled, if it ran.
  bool empty = false;         ///< The workload may fail, did, and left no profile.
  bool failed = false;        ///< The workload may fail, and did.
  double seconds = 0;
  std::string output_hash;
};
PGO_BUILD_JSON(Trained, ran, event, empty, failed, seconds, output_hash)

struct TrainingRun {
  Workload workload;
  Tree tree;
  StepRef<Trained> step;
};

struct ProfileInfo {
  std::string hash = "<profile-hash>"; ///< A dry run shows this default.
  std::string flavor;
  std::vector<FunctionCount> hottest;
  std::vector<NamedShare> training; ///< Empty for a stored profile.
};
PGO_BUILD_JSON(ProfileInfo, hash, flavor, hottest, training)

/// A PGO profile, and the step that leaves it in `file`.
struct Profile {
  StepRef<ProfileInfo> step;
  fs::path file;
  /// It comes from this run's training, and a function without counts in it never ran there.
  bool tells_what_ran = false;
  /// It may hold context-sensitive counts, which only the linker reads under LTO.
  bool may_be_context_sensitive = false;
};

/// The choices that make one optimized build differ from another.
struct Settings {
  std::optional<Profile> profile;
  LtoMode lto = LtoMode::Project;
  bool partial_training = false;
  bool for_bolt = false; ///< It is linked so that BOLT can rewrite it.
};

struct BoltSteps {
  StepRef<BoltHashes> profiles;
  StepRef<BoltedPrefix> rewrite;
};

/// Something that can be timed, checked and shipped. The report calls it a variant.
struct Candidate {
  std::string name;
  Settings settings;
  Tree tree;
  std::optional<StepRef<Prefix>> prefix; ///< A baseline that is only timed has none.
  std::optional<BoltSteps> bolt;         ///< Set if the prefix's programs are not the tree's.
  /// It is timed and reported only if the candidate after it could not be built.
  bool is_fallback = false;
  /// Installed programs, by target. If there are any, it has only borrowed its tree.
  std::map<std::string, fs::path> installed;
};

/// The name of the project's own Release build.
inline constexpr const char* baseline_name = "baseline";

} // namespace pgo_build
