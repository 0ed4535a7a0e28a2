// Record a workload for BOLT: one profile for each file, from its own counts or samples.
#pragma once

#include "pgo_build/actions/bolt_call.hpp"
#include "pgo_build/actions/recorder.hpp"

namespace pgo_build {

struct BoltCounters {
  std::string title; ///< Of the workload.
  Strings targets;
  fs::path raw; ///< As given to BoltInstrument.
  bool continuous = false;
};

/// Facts: "event", what perf really sampled.
struct BoltSamples {
  Bolt bolt;
  BoltFiles files;
  fs::path raw;
  bool branch_stacks = false;
};

std::unique_ptr<Recorder> make_recorder(BoltCounters settings);
std::unique_ptr<Recorder> make_recorder(BoltSamples settings);

} // namespace pgo_build
