// A workload in one variant: its commands, and the files that it depends on.
#pragma once

#include "pgo_build/actions/variant.hpp"
#include "pgo_build/cmake/build_tool.hpp"
#include "pgo_build/engine/action.hpp"
#include "pgo_build/pipeline/placeholders.hpp"

namespace pgo_build {

struct WorkloadCommand {
  Command command;
  bool recorded = true; ///< False for preparation, such as a configure and its probes.
};

struct BoundWorkload {
  std::string role; ///< "training workload", "benchmark" or "check", for messages.
  Workload workload;
  std::shared_ptr<const Variant> variant;
  BuildTool tool;
  fs::path source;
  fs::path scratch;    ///< ${work}
  fs::path build_tree; ///< Where a `build` workload builds.

  /// Such as: training workload "loop".
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::vector<WorkloadCommand> commands() const;
  /// A command of its service.
  [[nodiscard]] Command service_command(const Strings& args) const;
  /// The file from which the last command of a `build` workload with `replay` reads its compiles.
  [[nodiscard]] fs::path replay_list() const { return scratch / "replay-commands"; }
  /// A path from the pipeline file, expanded and absolute.
  [[nodiscard]] fs::path path(const std::string& text) const;

  void describe(Inputs& inputs) const;
  /// A workload that may use several cores, a port or a shared folder runs alone.
  [[nodiscard]] Demand demand() const;

private:
  [[nodiscard]] Placeholders placeholders() const;
  [[nodiscard]] Command in_its_setting(Strings args) const;
  [[nodiscard]] std::vector<WorkloadCommand> build_commands(const BuildWork& build) const;
  void describe_files(Inputs& inputs) const;
};

} // namespace pgo_build
