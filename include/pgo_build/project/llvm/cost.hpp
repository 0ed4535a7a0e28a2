// Roughly what building a toolchain takes.
#pragma once

#include "pgo_build/project/llvm/setup.hpp"

namespace pgo_build {

/// What a run does, as far as its cost depends on that.
struct ToolchainWork {
  double sources = 0;        ///< Of clang and lld, with the shipped backends.
  double stage1_sources = 0; ///< 0 if stage1 is not built.
  bool trains = false;
  bool full_training = false;
  bool baseline = false;
  LtoMode lto = LtoMode::Off;
  BoltMode bolt = BoltMode::Off;
  bool bolt_counts_all = false; ///< Not only the functions that PGO's training ran.
  unsigned jobs = 1;
};

struct ToolchainCost {
  double cpu_seconds = 0;
  double memory_gib = 0;
  double bolt_memory_gib = 0; ///< In one process, whatever -j is.
  double disk_gib = 0;
};

ToolchainWork work_of(const LlvmSetup& setup, bool builds_baseline);
ToolchainCost estimate_cost(const ToolchainWork& work);
std::string describe_cost(const ToolchainWork& work);

/// Empty if BOLT may fit into that much memory.
std::optional<Error> why_bolt_cannot_fit(const ToolchainWork& work, std::uint64_t memory_bytes);

} // namespace pgo_build
