// Small operations on strings.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pgo_build {

using Strings = std::vector<std::string>;
using LineSink = std::function<void(std::string_view line)>;

/// The parts between separators, without the empty ones.
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_hex(std::string_view bytes);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);

void append(Strings& list, const Strings& more);
/// Appends the items that `list` does not hold yet.
void append_new(Strings& list, const Strings& more);

/// The value of a string that holds only decimal digits and fits 64 bits.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// The candidate that takes the fewest edits to become `word`; empty if there is none.
std::string nearest(std::string_view word, const Strings& candidates);

/// Cuts a stream into lines, in bounded memory: an overlong line arrives in pieces.
class LineSplitter {
public:
  static constexpr std::size_t max_line = std::size_t{1} << 20;

  explicit LineSplitter(LineSink sink) : sink_(std::move(sink)) {}
  void feed(std::string_view bytes);
  /// Delivers a last line that has no newline.
  void finish();

private:
  LineSink sink_;
  std::string pending_;
};

} // namespace pgo_build
