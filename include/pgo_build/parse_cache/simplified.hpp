// The bitcode as it is where clang puts counters or reads a profile: after the pre-inliner. It is
// the same in every stage, and an instrumented build need optimize no further.
#pragma once

#include "pgo_build/parse_cache/key.hpp"
#include "pgo_build/parse_cache/store.hpp"

namespace pgo_build {

/// What clang is left to do.
struct BackHalf {
  std::string bitcode;
  Strings flags;
  std::string errors; ///< What the work before it printed.
};

/// The passes before the counters, for opt, from the output of clang's -print-pipeline-passes.
/// Empty unless each is known to do in opt what it does in clang.
std::string passes_before_counters(std::string_view printed, bool for_lto);

/// The rest of the compile, starting from the simplified form of `parsed`, which is kept in
/// `store`. Empty if this compile, or this compiler, cannot start from there.
std::optional<BackHalf> from_simplified(const Compile& compile, const ParsePlan& plan,
                                        const std::string& parsed, const ParseStore& store,
                                        const fs::path& opt);

} // namespace pgo_build
