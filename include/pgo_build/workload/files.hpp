// A workload's input files: all that it names, less what it writes itself.
#pragma once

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
  struct Written {
    std::string stamp;             ///< As the last workload left it.
    std::set<std::string> writers; ///< Keys of workloads.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Written, stamp, writers)
  };
  struct Memory {
    int version = 1;
    std::map<std::string, Written> written;
    /// By workload: the files, and the folders of new files, that changed during its last run.
    std::map<std::string, std::set<std::string>> suspects;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Memory, version, written, suspects)
  };
  using Visit = std::function<void(const fs::path& file, const std::string& stamp)>;

  [[nodiscard]] fs::path memory_file() const {
    return out_.private_folder() / "workload-outputs.json";
  }
  void recall();
  /// Visits the files at or below a named path, or that match it, in a fixed order.
  void walk(const fs::path& path, const Visit& visit) const;
  void walk_entry(const fs::path& path, bool inside_out, std::set<fs::path>& seen,
                  const Visit& visit) const;
  [[nodiscard]] bool has_written(const fs::path& file) const;
  [[nodiscard]] bool is_output(const fs::path& file, const std::string& stamp) const;

  const OutFolder& out_;
  std::string key_; ///< The same for a workload in every variant and step.
  std::set<fs::path> named_;
  Memory memory_;
  /// Hashes of the path and the stamp of each file before the run, and whether it was an output.
  std::map<std::uint64_t, std::pair<std::uint64_t, bool>> before_;
};

} // namespace pgo_build
