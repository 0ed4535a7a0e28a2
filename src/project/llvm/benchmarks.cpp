#include "pgo_build/project/llvm/benchmarks.hpp"

#include "pgo_build/project/llvm/options.hpp"

namespace pgo_build {

void time_against_stage1(Request& request) {
  Pipeline& pipeline = request.pipeline;
  if (request.measure.off || !request.optimized_build || !is_toolchain(pipeline) ||
      !pipeline.benchmark.empty())
    return;
  // Every toolchain has a backend, and the standard training compiles none. A stage1 that cannot
  // stand in for the product costs the verdict, but not the toolchain.
  for (const auto& [name, flags] :
       {std::pair("optimized", Strings{"-O2", "-g0"}), {"debug", {"-O0", "-g"}}})
    pipeline.benchmark.push_back(
        {.name = name,
         .work = BuildWork{.replay = {{"llvm/lib/Target/", 1, flags, true}}},
         .base = request.source,
         .allow_failure = true});
  request.measure.against_reference = true;
}

} // namespace pgo_build
