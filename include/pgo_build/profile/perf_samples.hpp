// Turns what `perf record` saw of one binary into an LLVM sample profile.
#pragma once

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/runner.hpp"

namespace pgo_build {

struct PerfSamples {
  fs::path perf;
  fs::path llvm_profgen;
  fs::path data;   ///< perf.data.
  fs::path binary; ///< A program or shared library with line tables, at the path where it ran.
  bool branch_stacks = false;
};

/// Thrown when the recording has nothing of the binary. In a set of binaries that may be no fault.
struct NoSamples : Error {
  explicit NoSamples(Error error) : Error(std::move(error)) {}
};

/// Writes a text sample profile, or throws and leaves `output` alone.
void convert_perf_samples(const PerfSamples& samples, const fs::path& output, Runner& runner);

} // namespace pgo_build
