// CMake with ninja or make. A tree is kept from run to run, and only what is outdated is deleted.
#pragma once

#include "pgo_build/buildsys/stage_setup.hpp"

namespace pgo_build {

/// A plain project and LLVM each say how their stages are configured.
class CmakeSystem : public BuildSystem {
public:
  CmakeSystem(const Request& request, const Tools& tools) : request_(request), tools_(tools) {}

  /// It may read the result of the compiler's build.
  [[nodiscard]] virtual CmakeInvocation invocation(const StageSpec& stage,
                                                   const Results& results) const = 0;
  /// The files that an invocation names and CMake reads.
  [[nodiscard]] virtual Paths included_files(StageKind stage) const = 0;
  /// What must be deleted, in this order, for the builds within a tree's build to start afresh.
  [[nodiscard]] virtual Paths inner_build_state(const fs::path& /*tree*/) const { return {}; }
  /// The program that a target leaves although CMake knows no file of it; empty if there is none.
  [[nodiscard]] virtual fs::path program_of(const CodeModel& /*model*/,
                                            const Target& /*target*/) const {
    return {};
  }

  [[nodiscard]] Strings before_run(const Plan& plan) const override;
  StepRef<Configured> add_configure(Plan& plan, const Stage& stage) const override;
  StepRef<BuiltTree> add_build(Plan& plan, const Tree& tree, const StageSpec& spec) const override;
  bool build_aside(const Plan& plan, const StageSpec& spec, const fs::path& tree,
                   const RunOptions& options, StepContext& context) const override;

  [[nodiscard]] Command build(const fs::path& tree, const Strings& goals,
                              const std::string& jobs) const override;
  [[nodiscard]] Strings goals_of_check(const std::string& target) const override;
  [[nodiscard]] Command test(const fs::path& tree, const Strings& args,
                             const std::string& jobs) const override;
  [[nodiscard]] Commands preview_install(const InstallJob& job) const override;
  InstalledTo install(const InstallJob& job, StepContext& context) const override;
  /// Nothing tells what a rule reads.
  [[nodiscard]] bool installs_in_each_run() const override { return true; }

  [[nodiscard]] bool lists_targets_early() const override { return true; }
  [[nodiscard]] std::unique_ptr<TreeModel> model(const fs::path& tree) const override;
  [[nodiscard]] Strings own_link_flags(const fs::path& tree) const override;
  [[nodiscard]] fs::path strip_program(const fs::path& tree) const override;
  [[nodiscard]] std::unique_ptr<TargetFlags> target_flags(const fs::path& tree,
                                                          StepContext& context) const override;

  [[nodiscard]] OwnChoices own_choices() const override;
  [[nodiscard]] ReplayFile replay_file(const Json& settings,
                                       const std::string& profile) const override;
  [[nodiscard]] Survey survey(const fs::path& folder, const fs::path& launcher) const override;

protected:
  const Request& request_;
  const Tools& tools_;
};

/// All that a configure or a build may read of the project.
SourceFolder source_folder_of(const Plan& plan);

} // namespace pgo_build
