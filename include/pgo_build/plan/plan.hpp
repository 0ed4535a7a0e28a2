// A plan in the making: the graph, and what every feature needs in order to add to it.
#pragma once

#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/plan/layout.hpp"
#include "pgo_build/plan/project.hpp"
#include "pgo_build/report/run_report.hpp"
#include "pgo_build/toolchain/compiler_answers.hpp"

namespace pgo_build {

/// Planning runs nothing. The steps refer to their plan, so it stays where it is.
class Plan {
public:
  /// The project may keep references to its arguments.
  using ProjectMaker = std::function<std::unique_ptr<Project>(const Request&, const Tools&)>;

  Plan(Request asked, Tools found, const ProjectMaker& make_project);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// Notes a file or folder that the steps write, so that its name is claimed before the run. It
  /// must hold neither the source nor the compiler.
  void will_write(const fs::path& path);
  /// The same for a build folder.
  void will_build_in(const fs::path& tree);
  /// Names in the out folder.
  [[nodiscard]] const Strings& outputs() const { return outputs_; }
  [[nodiscard]] const Strings& trees() const { return trees_; }
  /// The files and folders that the run was given.
  [[nodiscard]] Paths inputs() const;

  [[nodiscard]] const BuildSystem& build_system() const { return project->build_system(); }
  /// For `build` workloads, which are CMake projects whatever this one is.
  [[nodiscard]] BuildTool build_tool() const {
    return {request.generator, std::to_string(request.jobs)};
  }
  /// `needs`, and the compiler's build if the plan has one.
  [[nodiscard]] StepIds with_compiler(StepIds needs = {}) const;

  const Request request;
  const Tools tools;
  const Layout layout;
  const std::unique_ptr<Project> project;
  Graph graph;
  mutable CompilerAnswers compilers;

  std::optional<Tree> compiler_tree;
  std::optional<Candidate>
      baseline; ///< Set if it was planned ahead, perhaps with another compiler.
  std::shared_ptr<const Plan> borrowed_from; ///< The plan that the steps of that baseline refer to.
  std::vector<TrainingRun> trainings;        ///< PGO's, then BOLT's.
  StepIds quick_checks; ///< Steps that may refuse the input, so no build starts before them.
  /// Each adds such a step for the first tree of the project. Its `build` is planned by then only
  /// if no earlier step knows its targets.
  std::vector<std::function<StepId(const Tree&)>> configure_checks;
  StepIds retrain_if_failed; ///< Those that show a stored profile to be unfit, for --retrain-below.
  /// Set once a build that should explain a failed workload has failed itself, so that the next
  /// workload does not wait for it again.
  mutable bool fails_without_counters = false;
  /// Each fills a feature's part of the report. Any step may have failed, or not been reached.
  std::vector<std::function<void(RunReport&, const Results&)>> reporters;
  /// The last lines of standard output, each for when its step has succeeded.
  std::vector<std::pair<StepId, std::string>> closing_lines;

private:
  [[nodiscard]] const Toolchain& installed_compiler() const {
    return tools.host ? *tools.host : tools.compiler;
  }

  Strings outputs_;
  Strings trees_;
};

} // namespace pgo_build
