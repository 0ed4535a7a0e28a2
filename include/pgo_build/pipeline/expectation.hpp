// A workload's `expect`: a regular expression that one line of its output must match.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace pgo_build {

class Expectation {
public:
  /// A pattern that is no regular expression is bad input.
  explicit Expectation(const std::string& pattern);

  /// True if the pattern occurs in `line`, which may be as long as a megabyte.
  [[nodiscard]] bool matches(std::string_view line) const;

private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

} // namespace pgo_build
