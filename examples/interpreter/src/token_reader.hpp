// The parser's place in a script. What is expected and missing throws ScriptError.
#pragma once

#include "error.hpp"
#include "lexer.hpp"

namespace pebble {

class TokenReader {
public:
  explicit TokenReader(std::string_view script) : tokens_(tokenize(script)) {}

  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  /// Never call this at the end of the script.
  Token take() { return tokens_[next_++]; }
  [[nodiscard]] bool sees(std::string_view symbol) const {
    return peek().kind == Token::Kind::Symbol && peek().text == symbol;
  }
  [[noreturn]] void expected(const std::string& what) const {
    throw ScriptError(peek().line, "expected " + what + ", found " + peek().describe());
  }

  bool accept(std::string_view symbol) {
    const bool found = sees(symbol);
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(const char* symbol) {
    if (!accept(symbol))
      expected(std::string("'") + symbol + "'");
  }

  Token name() {
    if (peek().kind != Token::Kind::Name)
      expected("a name");
    return take();
  }

  template <typename Read> void commas_until(const char* close, const Read& read) {
    while (!accept(close)) {
      read();
      if (!sees(close) && !accept(","))
        expected(std::string("',' or '") + close + "'");
    }
  }

private:
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

} // namespace pebble
