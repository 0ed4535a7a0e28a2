// Follows a line as /bin/sh would, to quote each value for the place where it stands.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// Marks the place of a value in a line. No real line can hold it.
constexpr char value_mark = '\0';

struct MarkedValue {
  std::string name; ///< Of its placeholder.
  std::string text;
};

struct ShellLine {
  std::string text;
  /// Without their quotes, and with a * for each thing that the shell substitutes. One that starts
  /// with such a thing could be anything, and is left out.
  Strings words;
  Strings redirected; ///< The same, for the files that follow > and >>.
};

/// Puts one value at each mark. A place where no quoting is safe is bad input.
ShellLine fill_shell_line(std::string_view marked, const std::vector<MarkedValue>& values);

} // namespace pgo_build
