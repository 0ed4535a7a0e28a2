// Runs a workload once: its service, its commands, its time limit and its expectation.
#pragma once

#include "pgo_build/workload/bound_workload.hpp"
#include "pgo_build/workload/recorder.hpp"

namespace pgo_build {

struct WorkloadResult {
  std::optional<Error> failure; ///< Names the workload.
  double seconds = 0;           ///< Of its recorded commands.
  std::string output_hash;      ///< Of their standard output.
  std::string output;           ///< Its start, under `Output::Keep`.
  std::uint64_t printed_bytes = 0;
  Usage usage;          ///< Of its recorded commands and its service.
  Activity activity;    ///< Of its recorded commands, if the recorder asks for that.
  bool crashed = false; ///< The failure is a signal that a faulty program gets, such as SIGSEGV.
};

/// With `Discard`, all goes to /dev/null, so that timing is fair; "expect" is then not checked.
enum class Output : std::uint8_t { Read, Keep, Discard };
inline constexpr std::size_t most_kept_output = 64 << 20;

/// Leaves no process behind.
WorkloadResult run_workload(const BoundWorkload& bound, Recorder& recorder, StepContext& context,
                            Output output = Output::Read);

Commands preview_workload(const BoundWorkload& bound, const Recorder& recorder);

/// Throws a failure with `code`, or only warns if the workload has `allow_failure`.
void raise_unless_allowed(const Error& failure, const BoundWorkload& bound, ExitCode code,
                          StepContext& context);

} // namespace pgo_build
