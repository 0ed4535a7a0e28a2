// A workload's `expect`: a regular expression that one line of its output must match.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
} // namespace re2

namespace pgo_build {

class Expectation {
public:
  /// A pattern that is no regular expression is bad input.
  explicit Expectation(const std::string& pattern);

  /// True if the pattern occurs in `line`, which holds no newline and may be a megabyte long.
  [[nodiscard]] bool matches(std::string_view line) const;

private:
  std::shared_ptr<const re2::RE2> compiled_;
};

} // namespace pgo_build
