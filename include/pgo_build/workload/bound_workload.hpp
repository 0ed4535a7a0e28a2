// A workload in one variant: its commands, and the files that it depends on.
#pragma once

#include "pgo_build/build/build_system.hpp"
#include "pgo_build/pipeline/placeholders.hpp"

namespace pgo_build {

enum class Role : std::uint8_t { Training, Benchmark, Check };

/// Such as: training workload "loop".
std::string title_of(Role role, const Workload& workload);

struct WorkloadCommand {
  Command command;
  bool recorded = true; ///< False for preparation, such as a configure and its probes.
};

struct BoundWorkload {
  Role role = Role::Training;
  Workload workload;
  std::shared_ptr<const Variant> variant;
  const BuildSystem* system = nullptr;
  BuildTool tool;
  Toolchain compiler;
  Strings programs;              ///< The variant's, by target name; the products first.
  bool needs_its_prefix = false; ///< So its programs must be run where they are.
  fs::path source;
  fs::path build_folder; ///< ${build}
  fs::path scratch;      ///< ${work}
  fs::path build_tree;   ///< Where a `build` workload builds.

  [[nodiscard]] std::string title() const { return title_of(role, workload); }
  [[nodiscard]] std::vector<WorkloadCommand> commands() const;
  /// A command of its service.
  [[nodiscard]] Command service_command(const Strings& args) const;
  /// The file from which the last command of a `build` workload with `replay` reads its compiles.
  [[nodiscard]] fs::path replay_list() const { return scratch / "replay-commands"; }
  /// A path from the pipeline file, expanded and absolute.
  [[nodiscard]] fs::path path(const std::string& text) const;

  /// Writes the files that its placeholders name.
  void write_helper_files(const OutFolder& out) const;
  /// Deletes those, and its scratch folder.
  void clean_up(const OutFolder& out) const;

  void describe(Inputs& inputs) const;
  /// A workload that may use several cores, a port or a shared folder runs alone.
  [[nodiscard]] Demand demand() const;

  [[nodiscard]] Placeholders placeholders() const;
  /// A command with its folder and its environment.
  [[nodiscard]] Command in_its_setting(Strings args) const;

private:
  [[nodiscard]] fs::path helper_files() const { return scratch.string() + ".files"; }
  [[nodiscard]] bool is_emulated() const;
  [[nodiscard]] fs::path bin() const;
  [[nodiscard]] Strings link_flags() const;
  [[nodiscard]] std::vector<WorkloadCommand> build_commands(const BuildWork& build) const;
};

/// Binds a workload for the step `id`.
BoundWorkload bind_workload(const Plan& plan, const std::string& id, Role role,
                            const Workload& workload, Variant variant);

/// True for a workload that only names stored profiles.
inline bool is_stored(const Workload& workload) {
  return std::holds_alternative<ProfileWork>(workload.work);
}
/// The files and folders of such a workload.
Paths stored_paths(const Plan& plan, const Workload& workload);

} // namespace pgo_build
