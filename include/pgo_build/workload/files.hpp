// A workload's input files: all that it names, less what it writes itself.
#pragma once

#include "pgo_build/engine/watched_files.hpp"
#include "pgo_build/workload/bound_workload.hpp"

#include <set>

namespace pgo_build {

/// Nothing tells who changed a file while the workload ran. So a change leaves the step stale,
/// unless the file is new and named by itself, or the same change happened in the run before. Then
/// the file is the workload's output, for as long as it stays as a workload left it.
class WorkloadFiles {
public:
  WorkloadFiles(const BoundWorkload& bound, const OutFolder& out);

  void describe(Inputs& inputs) const;

  void before_run();
  /// Learns which files the workload wrote, and tells `context` if any changed.
  void after_run(StepContext& context);

private:
  using Visit = std::function<void(const fs::path& file, const std::string& stamp)>;

  [[nodiscard]] fs::path memory_file() const { return out_.private_folder() / "workload-outputs"; }
  void recall();
  /// Visits the files at or below a named path, or that match it, in a fixed order.
  void walk(const fs::path& path, const Visit& visit) const;
  void walk_entry(const fs::path& path, bool inside_out, std::set<fs::path>& seen,
                  const Visit& visit) const;
  [[nodiscard]] bool has_written(const fs::path& file) const;
  [[nodiscard]] bool is_output(const fs::path& file, const std::string& stamp) const;

  const OutFolder& out_;
  /// Kinds of observation, which are the same for a workload in every variant and step.
  std::string outputs_;
  std::string suspects_;
  std::set<fs::path> named_;
  Observations memory_;
  /// Hashes of the path and the stamp of each file before the run, and whether it was an output.
  std::map<std::uint64_t, std::pair<std::uint64_t, bool>> before_;
};

} // namespace pgo_build
