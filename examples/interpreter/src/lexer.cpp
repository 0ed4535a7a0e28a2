// Cuts a script into tokens.
#include "lexer.hpp"

#include "error.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace pebble {
namespace {

constexpr std::array keywords = {"and", "break", "else", "false", "fn",     "for",  "if",   "in",
                                 "let", "nil",   "not",  "or",    "return", "true", "while"};
constexpr std::array two_letter_symbols = {"==", "!=", "<=", ">=", ".."};
constexpr std::string_view one_letter_symbols = "+-*/%<>=()[]{},;";

template <typename Words> bool is_among(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

Token read_word(std::string_view rest, int line) {
  const auto length = std::find_if_not(rest.begin(), rest.end(), is_word_letter) - rest.begin();
  const std::string_view word = rest.substr(0, length);
  if (word.front() >= '0' && word.front() <= '9')
    return {Token::Kind::Number, word, line};
  return {is_among(keywords, word) ? Token::Kind::Symbol : Token::Kind::Name, word, line};
}

Token read_token(std::string_view rest, int line) {
  if (is_word_letter(rest.front()))
    return read_word(rest, line);
  if (rest.front() == '"') {
    const std::size_t end = rest.find_first_of("\"\n", 1);
    if (end == std::string_view::npos || rest[end] == '\n')
      throw ScriptError(line, "the string has no closing quote");
    return {Token::Kind::String, rest.substr(1, end - 1), line};
  }
  if (is_among(two_letter_symbols, rest.substr(0, 2)))
    return {Token::Kind::Symbol, rest.substr(0, 2), line};
  if (one_letter_symbols.find(rest.front()) != std::string_view::npos)
    return {Token::Kind::Symbol, rest.substr(0, 1), line};
  const auto byte = static_cast<unsigned char>(rest.front());
  throw ScriptError(line, std::isgraph(byte) != 0
                              ? "unexpected '" + std::string(1, rest.front()) + "'"
                              : "unexpected byte " + std::to_string(byte));
}

} // namespace

std::string Token::describe() const {
  if (kind == Kind::End)
    return "the end of the script";
  return kind == Kind::String ? "a string" : "'" + std::string(text) + "'";
}

std::vector<Token> tokenize(std::string_view script) {
  std::vector<Token> tokens;
  int line = 1;
  while (!script.empty()) {
    if (script.front() == '#') {
      script.remove_prefix(std::min(script.find('\n'), script.size()));
    } else if (std::isspace(static_cast<unsigned char>(script.front())) != 0) {
      line += script.front() == '\n' ? 1 : 0;
      script.remove_prefix(1);
    } else {
      const Token& token = tokens.emplace_back(read_token(script, line));
      script.remove_prefix(token.text.size() + (token.kind == Token::Kind::String ? 2 : 0));
    }
  }
  tokens.push_back({Token::Kind::End, "", tokens.empty() ? 1 : tokens.back().line});
  return tokens;
}

} // namespace pebble
