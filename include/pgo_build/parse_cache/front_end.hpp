// Runs the preprocessor or the front end on a source, and learns what it read.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/diagnostics.hpp"

namespace pgo_build {

struct FrontEndRun {
  std::string obstacle; ///< If set, the source must be compiled directly, and `output` is empty.
  Strings files;        ///< Every file read, in the depfile's order. Empty if the run failed.
  VerboseOutput verbose;
  std::string output;
};

/// `args` holds the source, and `mode` says what to make of it: "-E", or bitcode_mode().
FrontEndRun run_front_end(const Compile& compile, const Strings& args, const Strings& mode);

/// The flags that stop a compile at its unoptimized bitcode.
Strings bitcode_mode();

} // namespace pgo_build
