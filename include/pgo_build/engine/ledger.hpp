// Decides whether a step is current, and records what it made.
#pragma once

#include "pgo_build/engine/graph.hpp"
#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/engine/record.hpp"

namespace pgo_build {

/// Each step's record may be used by one thread at a time.
class Ledger {
public:
  Ledger(const Graph& graph, const OutFolder& out);

  [[nodiscard]] Inputs describe(std::size_t step, const Action& action);
  /// Why the step must run; empty if its record, its inputs and its outputs agree.
  [[nodiscard]] std::string why_stale(std::size_t step, const Inputs& inputs);

  /// From here until `finish`, a crash leaves the step marked as unfinished.
  void begin(std::size_t step);
  void finish(std::size_t step, const Inputs& inputs, const Outcome<Json>& outcome,
              Strings warnings, const Cost& cost);
  /// Adds the cost of a run that did not finish. Never throws: that run has its own error.
  void give_up(std::size_t step, const Cost& cost);
  /// Notes that the step's files are about to be deleted.
  void release(std::size_t step);

  [[nodiscard]] const Record& record(std::size_t step) const { return records_[step]; }
  [[nodiscard]] FileHashes& hashes() { return hashes_; }

private:
  [[nodiscard]] bool is_released(const fs::path& path) const;
  [[nodiscard]] std::string first_changed_output(const Description& outputs);

  const Graph& graph_;
  const OutFolder& out_;
  RecordStore store_;
  FileHashes hashes_;
  std::vector<Record> records_;
  Strings unusable_; ///< For each step, why it has no record to go by.
};

} // namespace pgo_build
