#include "pgo_build/support/utf8.hpp"

#include <boost/locale/utf.hpp>

namespace pgo_build {

namespace utf = boost::locale::utf;

Utf8Character first_utf8_character(std::string_view text) {
  const char* next = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(next, next + text.size());
  if (code == utf::illegal || code == utf::incomplete)
    return {};
  return {code, static_cast<std::size_t>(next - text.data())};
}

bool continues_utf8_character(char byte) { return utf::utf_traits<char>::is_trail(byte); }

} // namespace pgo_build
