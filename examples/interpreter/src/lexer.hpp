// Cuts a script into tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pebble {

struct Token {
  /// A symbol is a keyword, an operator or punctuation.
  enum class Kind : std::uint8_t { Name, Symbol, Number, String, End };

  Kind kind = Kind::End;
  std::string_view text; ///< Points into the script; a string's has no quotes.
  int line = 0;

  [[nodiscard]] std::string describe() const;
};

/// The last token is the only one of kind End. Throws ScriptError.
std::vector<Token> tokenize(std::string_view script);

} // namespace pebble
