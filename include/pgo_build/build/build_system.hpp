// CMake, Meson or make, as the rest of the program sees it. Only the layer `buildsys` knows which.
#pragma once

#include "pgo_build/build/stage.hpp"
#include "pgo_build/build/survey.hpp"
#include "pgo_build/build/workarounds.hpp"

namespace pgo_build {

struct InstallJob {
  fs::path tree;
  fs::path destdir;
  std::optional<Strings> targets; ///< Those that install. Unset: the project's rules.
  std::string jobs;

  /// A rule that ignores DESTDIR must not reach a live installation, so the command can write only
  /// in the tree, in the out folder's private part, and below its own `writable`.
  [[nodiscard]] Command confined(Command command, const OutFolder& out) const;
  /// Runs it so.
  void run(const Command& command, StepContext& context) const;
  [[nodiscard]] fs::path temporary_folder() const { return destdir.string() + ".tmp"; }
};

struct InstalledTo {
  fs::path configured;  ///< The prefix that the programs were told of.
  fs::path destination; ///< Where the files went, below DESTDIR.
};

/// What the user's own settings have decided for the optimized stage.
struct OwnChoices {
  Strings flags; ///< Of compiles and links.
  bool sets_lto = false;
  bool is_release = true;
};

/// The file of an export that gives the project's own build the flags of origin.json.
struct ReplayFile {
  std::string name;
  std::string text;
};

class BuildSystem {
public:
  virtual ~BuildSystem() = default;

  /// Comes before the steps of a run. Returns notes for the user.
  [[nodiscard]] virtual Strings before_run(const Plan& /*plan*/) const { return {}; }
  /// The two steps of a stage.
  virtual StepRef<Configured> add_configure(Plan& plan, const Stage& stage) const = 0;
  virtual StepRef<BuiltTree> add_build(Plan& plan, const Tree& tree,
                                       const StageSpec& spec) const = 0;
  /// Does the work of both in `tree`, for an experiment. False if that fails.
  virtual bool build_aside(const Plan& plan, const StageSpec& spec, const fs::path& tree,
                           const RunOptions& options, StepContext& context) const = 0;

  /// Asks a configured tree for some of the build tool's own targets.
  [[nodiscard]] virtual Command build(const fs::path& tree, const Strings& goals,
                                      const std::string& jobs) const = 0;
  /// Those that must be built, one after another, for --check-target.
  [[nodiscard]] virtual Strings goals_of_check(const std::string& target) const { return {target}; }
  [[nodiscard]] virtual Command test(const fs::path& tree, const Strings& args,
                                     const std::string& jobs) const = 0;
  [[nodiscard]] virtual Commands preview_install(const InstallJob& job) const = 0;
  virtual InstalledTo install(const InstallJob& job, StepContext& context) const = 0;
  /// False if the rules can give other files only after a build has done work.
  [[nodiscard]] virtual bool installs_in_each_run() const = 0;

  /// False if a model has the targets only once they are built.
  [[nodiscard]] virtual bool lists_targets_early() const = 0;
  [[nodiscard]] virtual std::unique_ptr<TreeModel> model(const fs::path& tree) const = 0;
  /// ${build}
  [[nodiscard]] virtual fs::path build_folder(const fs::path& tree) const { return tree; }
  /// Every compile runs in this folder or below it.
  [[nodiscard]] virtual fs::path object_root(const fs::path& tree) const { return tree; }
  /// The user's own file for one of which the tree holds a copy; any other as it is.
  [[nodiscard]] virtual fs::path original_of(const fs::path& file, const fs::path& /*tree*/) const {
    return file;
  }
  /// The user's flags for every program's link.
  [[nodiscard]] virtual Strings own_link_flags(const fs::path& tree) const = 0;
  /// The real one, that the project would strip with.
  [[nodiscard]] virtual fs::path strip_program(const fs::path& tree) const = 0;
  [[nodiscard]] virtual std::unique_ptr<TargetFlags> target_flags(const fs::path& tree,
                                                                  StepContext& /*context*/) const {
    return std::make_unique<TargetFlags>(tree);
  }

  [[nodiscard]] virtual OwnChoices own_choices() const = 0;
  /// `settings` are those of origin.json, and `profile` is the name of the export's profile.
  [[nodiscard]] virtual ReplayFile replay_file(const Json& settings,
                                               const std::string& profile) const = 0;
  /// Looks at the project for `init`, in an empty `folder`. `launcher` is pgo-build-cc.
  [[nodiscard]] virtual Survey survey(const fs::path& folder, const fs::path& launcher) const = 0;
};

/// The names that `ReplayFile` can have.
inline Strings replay_file_names() { return {"pgo.cmake", "flags.sh"}; }

} // namespace pgo_build
