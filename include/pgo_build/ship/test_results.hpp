// What lit and ctest say at the end of a run.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// Adds up the summaries in a target's output, since it may start several runners.
struct TestResults {
  void read(std::string_view line);

  std::uint64_t passed = 0;
  std::uint64_t not_run = 0; ///< Skipped, unsupported, or expected to fail.
  Strings failed;            ///< By name.
  bool summarized = false;   ///< Some runner gave counts, or said that it found no test.

private:
  enum class List : std::uint8_t { None, LitFailures, LitCounts, CtestFailures, CtestNotRun };

  void read_item(std::string_view item);

  List list_ = List::None;
};

} // namespace pgo_build
