// Assertions about a run of pgo-build that show all that it printed when they fail.
#pragma once

#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {

inline testing::AssertionResult mentions(const std::string& text, const Strings& parts) {
  for (const std::string& part : parts)
    if (!contains(text, part))
      return testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
  return testing::AssertionSuccess();
}

/// The run exited with `code`, and its standard error holds each of `parts`.
inline testing::AssertionResult ends_with(const Ran& ran, int code, const Strings& parts) {
  if (ran.exit_code != code)
    return testing::AssertionFailure() << "exit code " << ran.exit_code << " after:\n" << ran.err;
  return mentions(ran.err, parts);
}

} // namespace pgo_build::test
