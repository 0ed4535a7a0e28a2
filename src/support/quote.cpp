#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <cctype>

namespace pgo_build {

std::string shell_quote(std::string_view word) {
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           contains("@%+=:,./-_", std::string_view(&letter, 1));
  };
  if (!word.empty() && std::ranges::all_of(word, plain))
    return std::string(word);
  return "'" + replace_all(word, "'", R"('\'')") + "'";
}

std::string shell_join(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words)
    quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

Strings shell_split(std::string_view line) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word)
      words.emplace_back();
    in_word = true;
    const bool escapes =
        letter == '\\' && i + 1 < line.size() &&
        (quote == 0 || (quote == '"' && contains("\"\\$`", line.substr(i + 1, 1))));
    if (escapes)
      words.back() += line[++i];
    else if (quote == 0 && (letter == '\'' || letter == '"'))
      quote = letter;
    else if (quote != 0 && letter == quote)
      quote = 0;
    else
      words.back() += letter;
  }
  return words;
}

} // namespace pgo_build
