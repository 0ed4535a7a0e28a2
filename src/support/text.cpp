#include "pgo_build/support/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

namespace pgo_build {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

} // namespace

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0)
      parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i)
    text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes)
    hex += {digits[byte / 16], digits[byte % 16]};
  return hex;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains(const Strings& list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

void append(Strings& list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void append_new(Strings& list, const Strings& more) {
  for (const std::string& item : more)
    if (!contains(list, item))
      list.push_back(item);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return value;
}

std::string nearest(std::string_view word, const Strings& candidates) {
  const std::string_view start = word.substr(0, 200);
  const auto best = std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    return edit_distance(start, candidate);
  });
  return best == candidates.end() ? "" : *best;
}

void LineSplitter::feed(std::string_view bytes) {
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    pending_.append(bytes.substr(0, end));
    sink_(pending_);
    pending_.clear();
    bytes.remove_prefix(end + 1);
  }
  pending_.append(bytes);
  if (pending_.size() >= max_line)
    finish();
}

void LineSplitter::finish() {
  if (!pending_.empty())
    sink_(pending_);
  pending_.clear();
}

} // namespace pgo_build
