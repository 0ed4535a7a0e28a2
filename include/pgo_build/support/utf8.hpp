// Reading UTF-8 from text that may hold any bytes.
#pragma once

#include <cstddef>
#include <string_view>

namespace pgo_build {

struct Utf8Character {
  char32_t code = 0;
  std::size_t bytes = 0; ///< 0 if the text does not start with valid UTF-8.
};

Utf8Character first_utf8_character(std::string_view text);

/// True for the second to fourth byte of a character.
bool continues_utf8_character(char byte);

} // namespace pgo_build
