// perf: what this machine lets it sample.
#pragma once

#include "pgo_build/support/command.hpp"

namespace pgo_build {

/// `perf record`, up to and including the "--" before the command.
Strings perf_record_args(const fs::path& data, bool branch_stacks);

/// Why perf cannot record here, in its own words; empty if it can.
std::string why_perf_cannot_record(bool branch_stacks);

/// The event in a recording. Without hardware counters, perf silently replaces cycles by a timer.
std::string recorded_event(const fs::path& data);

} // namespace pgo_build
