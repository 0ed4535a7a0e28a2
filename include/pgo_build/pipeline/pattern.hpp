// A regular expression as an automaton (Thompson's construction).
//
// The libraries at hand fail on a megabyte line. std::regex and Boost.Regex backtrack, and glibc's
// regexec builds a state for nearly every byte of it on a pattern such as `a.{30}Z`.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

namespace pgo_build {

using ByteSet = std::bitset<256>;

/// Unless it is a Jump, a state that lets the search through leads to the one after it.
struct PatternState {
  enum class Kind : std::uint8_t { Byte, Jump, Fork, LineStart, LineEnd, WordEdge, NoWordEdge };

  Kind kind = Kind::Byte;
  std::ptrdiff_t distance = 0; ///< To where a Jump leads, and a Fork leads as well.
  ByteSet bytes;               ///< What a Byte accepts.
};

/// Starts at the first state. To pass the last is to match.
using Pattern = std::vector<PatternState>;

/// A text that is no regular expression, or is past the limit of size, is bad input.
Pattern compile_pattern(std::string_view text);

/// What `\w` matches.
const ByteSet& word_bytes();

} // namespace pgo_build
