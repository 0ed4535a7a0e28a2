// What differs between a plain project and LLVM, whatever builds it.
#pragma once

#include "pgo_build/engine/graph.hpp"
#include "pgo_build/plan/candidate.hpp"
#include "pgo_build/plan/tools.hpp"
#include "pgo_build/plan/variant.hpp"

namespace pgo_build {

class BuildSystem;
class Plan;

/// What a stage's build is to be, in no project's terms.
struct StageSpec {
  std::string name; ///< Of its folder and its steps.
  StageKind kind = StageKind::Optimized;
  Counters counters = Counters::None;
  fs::path counter_profile; ///< The counters' profile that it reads, if any.
  Flags flags;              ///< All others.
  LtoMode lto = LtoMode::Project;
  bool installs = false;
  Strings tests; ///< Targets that run tests. The stage builds what they need, and runs none.
};

/// A build of the products that exists anyway, and that they can be timed against.
struct Reference {
  std::string description;
  std::optional<Tree> tree;
  std::map<std::string, fs::path> files; ///< Its programs by target, if it has no tree.
};

/// The cost of a job that ninja describes with this text, in any unit.
using JobCost = std::function<double(std::string_view job)>;

/// What the features need to know about the product.
struct ProductTraits {
  bool is_llvm = false; ///< Its size calls for other trade-offs, and its build is well known.
  bool runs_from_prefix = false;    ///< Its programs need the rest of their install prefix.
  bool all_must_be_trained = false; ///< A product that no workload runs is an error.
  /// BOLT's training is known to run no function that PGO's does not.
  bool pgo_training_covers_bolts = false;
  Paths
      generators; ///< Programs in a tree whose counts are no training, though a workload runs them.
  std::map<std::string, fs::path> known_files; ///< Where in a tree a dry run can expect a target.
};

class Project {
public:
  virtual ~Project() = default;

  /// Adds the steps that build the compiler, if the pipeline does that.
  virtual std::optional<Tree> plan_compiler(Plan& /*plan*/) { return std::nullopt; }
  /// Adds the steps whose files a stage needs, and returns them.
  virtual StepIds plan_inputs(Plan& /*plan*/, const StageSpec& /*stage*/) { return {}; }
  /// A tree of the plan that is a plain Release build of the products, and so serves as baseline.
  [[nodiscard]] virtual std::optional<Tree> plain_build() const { return std::nullopt; }
  /// The baseline under `MeasureOptions::against_reference`.
  [[nodiscard]] virtual Reference reference() const { return {}; }
  /// The stage in which --check-target runs, if that is not the one that ships.
  [[nodiscard]] virtual std::optional<StageSpec> test_stage() const { return std::nullopt; }

  [[nodiscard]] virtual const BuildSystem& build_system() const = 0;
  /// Further variables for pgo-build-cc, when its parse cache is on.
  [[nodiscard]] virtual Environment launcher_settings(StageKind /*stage*/) const { return {}; }
  /// Empty if a stage's jobs are much alike.
  [[nodiscard]] virtual JobCost job_cost(const StageSpec& /*stage*/) const { return {}; }
  [[nodiscard]] virtual Strings targets(const StageSpec& stage) const = 0;
  /// Built too, if the project has them.
  [[nodiscard]] virtual Strings optional_targets(const StageSpec& /*stage*/) const { return {}; }
  /// Unset: the project's install rules.
  [[nodiscard]] virtual std::optional<Strings> install_targets() const = 0;
  /// The LTO that an optimized stage is known to do when it is asked for `asked`.
  [[nodiscard]] virtual LtoMode lto_under(LtoMode asked) const { return asked; }

  [[nodiscard]] virtual ProductTraits traits() const { return {}; }
  [[nodiscard]] virtual Strings products() const = 0;
  [[nodiscard]] virtual Strings bolt_products() const { return products(); }
  [[nodiscard]] virtual std::vector<Workload> training() const = 0;
  /// Gives a variant its environment, and the configure that its `build` workloads start from.
  virtual void complete(Variant& variant) const = 0;

  /// Puts a finished prefix to the use that it is made for, in the folder `work`.
  virtual void smoke_test(const fs::path& /*prefix*/, const fs::path& /*work*/,
                          StepContext& /*context*/) const {}
  [[nodiscard]] virtual Commands preview_smoke_tests(const fs::path& /*prefix*/,
                                                     const fs::path& /*work*/) const {
    return {};
  }
  /// What is worth knowing before a long run.
  [[nodiscard]] virtual Strings notes() const { return {}; }
};

/// pgo-build-cc and its options, which name the user's own launcher.
Strings stage_launcher(const Request& request, const Tools& tools, StageKind stage);
/// How many links fit the memory at once.
unsigned link_jobs(LtoMode lto, const std::string& build_type);
/// Keeps launchers that the environment names away from a `build` workload, which they would spoil.
void forbid_launchers(CmakeInvocation& invocation);

} // namespace pgo_build
