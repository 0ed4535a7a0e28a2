#include "pgo_build/parse_cache/depfile.hpp"

namespace pgo_build {

// Names hold no backslash, because clang turns each into a slash.

Strings read_depfile(std::string_view text) {
  Strings files(1);
  for (std::size_t i = text.find(' '); i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$")
      files.back() += text[++i];
    else if (text[i] != ' ' && text[i] != '\n' && pair != "\\\n")
      files.back() += text[i];
    else if (!files.back().empty())
      files.emplace_back();
  }
  std::erase(files, "");
  return files;
}

std::string format_depfile(std::string_view target, const Strings& files) {
  constexpr std::size_t widest_line = 72;
  std::string text = std::string(target) + ":";
  std::size_t width = text.size();
  for (const std::string& file : files) {
    if (width + file.size() > widest_line) {
      text += " \\\n ";
      width = 2;
    }
    width += file.size() + 1;
    text += ' ';
    for (const char letter : file) {
      if (letter == ' ' || letter == '#')
        text += '\\';
      text.append(letter == '$' ? 2 : 1, letter);
    }
  }
  return text + "\n";
}

} // namespace pgo_build
