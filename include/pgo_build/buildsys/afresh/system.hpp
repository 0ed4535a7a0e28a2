// Meson and make. A makefile may forget any dependency, and both write among their sources, so each
// stage builds in a copy of the checkout, and from nothing after any change. pgo-build-cc keeps the
// objects, so that only what changed is compiled.
#pragma once

#include "pgo_build/buildsys/afresh/adapter.hpp"
#include "pgo_build/buildsys/afresh/journal_model.hpp"
#include "pgo_build/buildsys/build_inputs.hpp"
#include "pgo_build/buildsys/stage_setup.hpp"
#include "pgo_build/journal/settings.hpp"

namespace pgo_build {

/// A file of a tree. It is empty while the build runs, and then holds its generation and warnings.
inline constexpr const char* built_marker_name = ".pgo-build-built";

/// All that turns an empty folder into a configured tree.
struct TreeSetup {
  StageTree stage;
  WrapperSettings settings;
  std::string script_line; ///< See `tool_script_line`.
  bool defers_strip = false;
  fs::path launcher;
};

class AfreshSystem final : public BuildSystem {
public:
  AfreshSystem(const Request& request, const Tools& tools, std::unique_ptr<Adapter> adapter);

  StepRef<Configured> add_configure(Plan& plan, const Stage& stage) const override;
  StepRef<BuiltTree> add_build(Plan& plan, const Tree& tree, const StageSpec& spec) const override;
  bool build_aside(const Plan& plan, const StageSpec& spec, const fs::path& tree,
                   const RunOptions& options, StepContext& context) const override;

  [[nodiscard]] Command build(const fs::path& tree, const Strings& goals,
                              const std::string& jobs) const override;
  [[nodiscard]] Command test(const fs::path& tree, const Strings& args,
                             const std::string& jobs) const override;
  [[nodiscard]] Commands preview_install(const InstallJob& job) const override;
  InstalledTo install(const InstallJob& job, StepContext& context) const override;
  /// The rules read the copy, and many a makefile links again whenever it is called.
  [[nodiscard]] bool installs_in_each_run() const override { return false; }

  [[nodiscard]] bool lists_targets_early() const override { return false; }
  [[nodiscard]] std::unique_ptr<TreeModel> model(const fs::path& tree) const override;
  [[nodiscard]] fs::path build_folder(const fs::path& tree) const override;
  [[nodiscard]] fs::path object_root(const fs::path& tree) const override;
  [[nodiscard]] fs::path original_of(const fs::path& file, const fs::path& tree) const override;
  [[nodiscard]] Strings own_link_flags(const fs::path& tree) const override;
  [[nodiscard]] fs::path strip_program(const fs::path& tree) const override;

  [[nodiscard]] OwnChoices own_choices() const override;
  [[nodiscard]] ReplayFile replay_file(const Json& settings,
                                       const std::string& profile) const override;
  [[nodiscard]] Survey survey(const fs::path& folder, const fs::path& launcher) const override;

  [[nodiscard]] const Adapter& adapter() const { return *adapter_; }
  [[nodiscard]] JournalModel journal_model(const fs::path& tree) const;
  [[nodiscard]] StageTree stage_at(const fs::path& tree) const;
  /// Copies the checkout into the tree, apart from what `is_ours`, and configures it.
  void set_up(const TreeSetup& setup, const PathTest& is_ours, Runner& runner) const;

private:
  [[nodiscard]] TreeSetup setup_for(const StageSpec& spec, const fs::path& tree,
                                    const fs::path& script) const;
  [[nodiscard]] Wanted wanted_in(const Plan& plan, const StageSpec& spec) const;
  [[nodiscard]] BuildInputs::Place watched_in(const Plan& plan, const StageSpec& spec) const;
  void write_tools(const TreeSetup& setup) const;

  const Request& request_;
  const Tools& tools_;
  std::unique_ptr<Adapter> adapter_;
  fs::path checkout_;
  mutable std::map<fs::path, StageKind> kinds_; ///< By tree, as they are planned.
};

} // namespace pgo_build
