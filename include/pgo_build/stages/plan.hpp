// The planner: a request and the machine's tools become a graph. It runs nothing.
#pragma once

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/stages/layout.hpp"
#include "pgo_build/stages/project.hpp"

namespace pgo_build {

/// The steps refer to their plan, so it stays where it is.
class Plan {
public:
  Plan(Request asked, Tools found);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// The names in the out folder that the steps write.
  [[nodiscard]] Strings outputs() const { return outputs_; }
  void will_write(const fs::path& path);

  [[nodiscard]] BuildTool build_tool() const {
    return {request.generator, std::to_string(request.jobs)};
  }
  [[nodiscard]] CounterOptions counter_options() const;
  /// Where the user finds the profile; empty if there is none.
  [[nodiscard]] fs::path published_profile() const;
  /// `needs`, and stage1 if the compiler comes from there.
  [[nodiscard]] Strings with_compiler(Strings needs = {}) const;

  const Request request;
  const Tools tools;
  const Layout layout;
  const std::unique_ptr<const Project> project;
  Graph graph;

  std::string profile_step; ///< Leaves the profile that the optimized build reads; may be empty.
  Strings quick_checks;     ///< Steps that may refuse the input, so no build starts before them.

private:
  Strings outputs_;
};

// One function a stage, in the order of the pipeline.
void plan_stored_profiles(Plan& plan);
void plan_stored_bolt_profile(Plan& plan);
void plan_stage1(Plan& plan);
void plan_pgo(Plan& plan);
void plan_optimized(Plan& plan);
void plan_bolt(Plan& plan);
void plan_measurement(Plan& plan);
void plan_shipping(Plan& plan);

/// The variants that the plan builds apart from the baseline, in order, each with the step that
/// makes its prefix.
std::vector<std::pair<std::string, std::string>> optimized_variants(const Plan& plan);
/// The stage whose build is the plain Release variant: "stage1" or "baseline".
std::string baseline_stage(const Plan& plan);

} // namespace pgo_build
