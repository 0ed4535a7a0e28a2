// Whether two builds of a program print the same, apart from what may differ in any two runs or
// builds: times, addresses, build stamps, our own folders, and the order of lines.
#pragma once

#include "pgo_build/workload/run.hpp"

namespace pgo_build {

/// Runs the workload once in one build.
using RunOnce = std::function<WorkloadResult(Recorder& recorder, Output output)>;
/// Both arguments must outlive the result.
RunOnce running(const BoundWorkload& bound, StepContext& context);

/// The first line in which the two differ, as evidence; empty if they do not. Unless the workload
/// has "same_output": true, a difference counts only if it repeats, and the reference's output
/// does.
Strings find_output_difference(const Workload& workload, const RunOnce& reference,
                               const RunOnce& other, const fs::path& out);

/// Says that `title` prints something else in `variant` than in `reference`.
Error output_differs(const std::string& title, const std::string& variant,
                     const std::string& reference, const Strings& causes, Strings evidence);

/// For a step's inputs.
inline std::string show_same_output(const Workload& workload) {
  if (!workload.same_output)
    return "not set";
  return *workload.same_output ? "true" : "false";
}

/// The line with a mark in place of each part that may differ.
std::string without_accidents(std::string line, const fs::path& out);

} // namespace pgo_build
