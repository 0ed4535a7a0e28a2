#include "pgo_build/parse_cache/preprocessed.hpp"

#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

template <class Visit> void for_each_text_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const std::size_t end = text.find('\n');
    visit(text.substr(0, end));
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
}

/// How many more braces the line opens than it closes, outside its literals.
int opened_braces(std::string_view line) {
  int opened = 0;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (letter == '\\')
      ++i;
    else if (quote != 0)
      quote = letter == quote ? '\0' : quote;
    else if (letter == '"' || letter == '\'')
      quote = letter;
    else if (letter == '{' || letter == '}')
      opened += letter == '{' ? 1 : -1;
  }
  return opened;
}

/// A sum over the lines, each hashed with where it stands. A line of a system header counts by its
/// text alone, since the C library declares a type in whichever header needs it first.
class LineSum {
public:
  void add(std::string_view line) {
    if (line.starts_with("# ")) {
      read_marker(line);
      return;
    }
    ++number_;
    line = trim(line);
    if (line.empty())
      return;
    if (in_system_header_) {
      sum += hash_number(line);
      return;
    }
    sum +=
        hash_number(line, file_ + pragmas_ + number_ + (static_cast<std::uint64_t>(depth_) << 32));
    if (line.starts_with("#pragma"))
      read_pragma(line);
    else
      depth_ += opened_braces(line);
  }

  std::uint64_t sum = 0;

private:
  /// # NUMBER "FILE" FLAGS, where flag 3 marks a system header.
  void read_marker(std::string_view line) {
    const std::size_t open = line.find(" \"");
    const std::size_t close = line.rfind('"');
    if (open == std::string_view::npos)
      return;
    number_ = parse_unsigned(line.substr(2, open - 2)).value_or(0);
    file_ = hash_number(line.substr(open, close - open));
    in_system_header_ = contains(line.substr(close), "3");
  }

  void read_pragma(std::string_view line) {
    if (contains(line, " diagnostic "))
      return;
    if (contains(line, "push"))
      ++depth_;
    else if (contains(line, "pop"))
      --depth_;
    else if (depth_ == 0)
      pragmas_ = hash_number(line, pragmas_);
  }

  std::uint64_t file_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t pragmas_ = 0; ///< Of those that hold to the end of the source.
  int depth_ = 0;             ///< Of open braces and pushed pragmas.
  bool in_system_header_ = false;
};

} // namespace

std::uint64_t digest_in_any_order(std::string_view preprocessed) {
  LineSum lines;
  for_each_text_line(preprocessed, [&](std::string_view line) { lines.add(line); });
  return lines.sum;
}

std::string digest_of_forced_includes(std::string_view preprocessed) {
  // The first line names the source, and the name of a file in memory differs between processes.
  preprocessed.remove_prefix(std::min(preprocessed.find('\n'), preprocessed.size()));
  Hasher hasher;
  for_each_text_line(preprocessed.substr(0, preprocessed.rfind("\"<built-in>\" 2\n")),
                     [&](std::string_view line) {
                       if (!line.starts_with("# ") || !contains(line, "\"/proc/self/fd/"))
                         hasher.add(line);
                     });
  return hasher.digest();
}

} // namespace pgo_build
