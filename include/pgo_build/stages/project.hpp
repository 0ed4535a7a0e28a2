// What differs between a plain CMake project and LLVM.
#pragma once

#include "pgo_build/actions/variant.hpp"
#include "pgo_build/engine/graph.hpp"
#include "pgo_build/stages/tools.hpp"

namespace pgo_build {

/// What a stage's build is to be, in no project's terms.
struct StageSpec {
  std::string name;     ///< Of its folder and its steps.
  std::string settings; ///< Its entry in the pipeline's "stages".
  Counters counters = Counters::None;
  fs::path counter_profile; ///< The counters' profile that it reads, if any.
  Flags flags;              ///< All others.
  LtoMode lto = LtoMode::Project;
  bool installs = false;
  fs::path heap_object; ///< If it is given, a toolchain's programs are linked for speed, with it.
};

class Project {
public:
  virtual ~Project() = default;

  [[nodiscard]] virtual CmakeInvocation invocation(const StageSpec& stage,
                                                   const Facts& facts) const = 0;
  /// The files that an invocation names and CMake reads.
  [[nodiscard]] virtual Paths included_files() const { return {}; }
  [[nodiscard]] virtual Strings targets(const StageSpec& stage) const = 0;
  /// Built too, if the project has them.
  [[nodiscard]] virtual Strings optional_targets(const StageSpec& /*stage*/) const { return {}; }
  /// Unset: the project's install rules.
  [[nodiscard]] virtual std::optional<Strings> install_targets() const = 0;
  /// The LTO that the last stage is known to do: "thin", "full" or empty.
  [[nodiscard]] virtual std::string final_lto() const = 0;

  [[nodiscard]] virtual Strings products() const = 0;
  [[nodiscard]] virtual Strings bolt_products() const { return products(); }
  [[nodiscard]] virtual std::vector<Workload> training() const = 0;
  /// True if BOLT's training is known to run no function that PGO's does not.
  [[nodiscard]] virtual bool pgo_training_covers_bolts() const { return false; }

  /// True if the product is clang, which is trained and verified as a whole prefix.
  [[nodiscard]] virtual bool is_toolchain() const { return false; }
  /// Gives a variant its environment, and the configure that its `build` workloads start from.
  virtual void complete(Variant& variant) const = 0;
  /// What is worth knowing before a long run.
  [[nodiscard]] virtual Strings notes() const { return {}; }
};

/// Both keep references to their arguments.
std::unique_ptr<Project> make_cmake_project(const Request& request, const Tools& tools);
std::unique_ptr<Project> make_llvm_project(const Request& request, const Tools& tools);

/// The compiler launcher of every stage after stage1.
Strings stage_launcher(const Request& request, const Tools& tools);
/// How many links fit the memory at once.
unsigned link_jobs(const std::string& lto, const std::string& build_type);
/// "thin" or "full" for those modes, else empty.
std::string lto_kind(LtoMode mode);
/// Keeps launchers that the environment names away from a `build` workload, which they would spoil.
void forbid_launchers(CmakeInvocation& invocation);

} // namespace pgo_build
