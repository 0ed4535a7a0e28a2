// The syntax of regular expressions.
#include "pgo_build/pipeline/pattern.hpp"

#include "pgo_build/pipeline/located_json.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace pgo_build {
namespace {

using StateKind = PatternState::Kind;

/// A search may visit each state for each byte of a line.
constexpr std::size_t max_pattern_states = 1000;

ByteSet byte_range(unsigned char first, unsigned char last) {
  ByteSet bytes;
  for (std::size_t byte = first; byte <= last; ++byte)
    bytes.set(byte);
  return bytes;
}

/// Empty if there is no such class.
ByteSet named_class(std::string_view name) {
  // Each pair of characters is a range.
  static const std::map<std::string_view, std::string_view> classes = {
      {"alnum", "09AZaz"},
      {"alpha", "AZaz"},
      {"blank", "\t\t  "},
      {"digit", "09"},
      {"graph", "!~"},
      {"lower", "az"},
      {"print", " ~"},
      {"punct", "!/:@[`{~"},
      {"upper", "AZ"},
      {"space", "\t\r  "},
      {"xdigit", "09AFaf"},
      {"word", "09AZaz__"},
      {"cntrl", "\x01\x1f\x7f\x7f"}};
  ByteSet bytes;
  if (const auto found = classes.find(name); found != classes.end())
    for (std::string_view ranges = found->second; !ranges.empty(); ranges.remove_prefix(2))
      bytes |= byte_range(ranges[0], ranges[1]);
  return bytes;
}

void extend(Pattern& pattern, const Pattern& more) {
  pattern.insert(pattern.end(), more.begin(), more.end());
}

class PatternCompiler {
public:
  explicit PatternCompiler(std::string_view text) : text_(text), rest_(text) {}

  Pattern compile() {
    Pattern pattern = alternatives(0);
    if (!rest_.empty())
      throw fault("a ) closes nothing");
    return pattern;
  }

private:
  struct Counts {
    std::uint64_t least = 0;
    std::optional<std::uint64_t> most;
  };

  [[nodiscard]] Error fault(const std::string& cause) const {
    return bad_input(cited(text_) + " is no valid regular expression: " + cause,
                     R"(to match one of ()[]{}*+?.|^$ itself, put \\ before it)");
  }

  void check_size(std::uint64_t size) const {
    if (size > max_pattern_states)
      throw bad_input(fmt::format("{} passes the limit of {} items, with repetitions written out",
                                  cited(text_), max_pattern_states),
                      "shorten it, or write + for a large count");
  }

  bool accept(std::string_view text) {
    const bool found = rest_.starts_with(text);
    rest_.remove_prefix(found ? text.size() : 0);
    return found;
  }

  char take() {
    if (rest_.empty())
      throw fault("it ends inside brackets or with a backslash");
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    return letter;
  }

  // NOLINTBEGIN(misc-no-recursion): groups nest, to a depth that `group` bounds.
  Pattern alternatives(unsigned depth) {
    Pattern either = sequence(depth);
    while (accept("|")) {
      const Pattern other = sequence(depth);
      either.insert(either.begin(), {StateKind::Fork, std::ssize(either) + 2});
      either.push_back({StateKind::Jump, std::ssize(other) + 1});
      extend(either, other);
      check_size(either.size());
    }
    return either;
  }

  Pattern sequence(unsigned depth) {
    Pattern pattern;
    while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
      if (counts())
        throw fault("a repetition has nothing to repeat");
      const Pattern item = accept("(") ? group(depth + 1) : Pattern{single_state()};
      const std::optional<Counts> repetition = counts();
      extend(pattern, repetition ? repeat(item, *repetition) : item);
      check_size(pattern.size());
    }
    return pattern;
  }

  Pattern group(unsigned depth) {
    check_size(depth);
    if (!accept("?:") && accept("?"))
      throw fault("lookaround, named groups and flags such as (?i) are not supported");
    Pattern pattern = alternatives(depth);
    if (!accept(")"))
      throw fault("a ( is never closed");
    return pattern;
  }
  // NOLINTEND(misc-no-recursion)

  std::optional<Counts> counts() {
    if (accept("*"))
      return Counts{0, std::nullopt};
    if (accept("+"))
      return Counts{1, std::nullopt};
    if (accept("?"))
      return Counts{0, 1};
    if (!rest_.starts_with('{'))
      return std::nullopt;
    // A brace that begins no count is itself, as in {"ok": true}.
    const std::string inside(rest_.substr(1, rest_.find_first_not_of("0123456789,", 1) - 1));
    const Strings bounds = split(inside, ',');
    if (bounds.empty() || std::ranges::count(inside, ',') > 1 || !accept("{" + inside + "}"))
      return std::nullopt;
    const std::uint64_t first = parse_unsigned(bounds.front()).value_or(UINT64_MAX);
    const std::uint64_t last = parse_unsigned(bounds.back()).value_or(UINT64_MAX);
    check_size(last);
    if (first > last)
      throw fault("a count's bounds are in the wrong order");
    return Counts{inside.starts_with(',') ? 0 : first,
                  inside.ends_with(',') ? std::nullopt : std::optional(last)};
  }

  Pattern repeat(const Pattern& item, const Counts& counts) {
    accept("?"); // A lazy repetition matches the same lines.
    const std::uint64_t copies = counts.most.value_or(std::max<std::uint64_t>(counts.least, 1));
    check_size(copies * item.size());
    const auto stride = std::ssize(item) + 1;
    Pattern pattern;
    for (std::uint64_t copy = 0; copy < copies; ++copy) {
      if (copy >= counts.least)
        pattern.push_back({StateKind::Fork, stride * static_cast<std::ptrdiff_t>(copies - copy)});
      extend(pattern, item);
    }
    if (!counts.most) {
      if (counts.least == 0)
        ++pattern.front().distance;
      pattern.push_back({StateKind::Fork, -std::ssize(item)});
    }
    return pattern;
  }

  PatternState single_state() {
    if (accept("^"))
      return {StateKind::LineStart};
    if (accept("$"))
      return {StateKind::LineEnd};
    if (accept("\\b"))
      return {StateKind::WordEdge};
    if (accept("\\B"))
      return {StateKind::NoWordEdge};
    if (accept("."))
      return {.bytes = ByteSet().set()};
    if (accept("["))
      return {.bytes = brackets()};
    if (const auto bytes = shorthand())
      return {.bytes = *bytes};
    return {.bytes = ByteSet().set(character())};
  }

  std::optional<ByteSet> shorthand() {
    static const std::map<std::string, std::string> names = {
        {"\\d", "digit"}, {"\\s", "space"}, {"\\w", "word"}};
    const std::string_view written = rest_.substr(0, 2);
    const auto found = names.find(to_lower(written));
    if (found == names.end())
      return std::nullopt;
    accept(written);
    return written == found->first ? named_class(found->second) : ~named_class(found->second);
  }

  unsigned char character() {
    if (accept("\\t"))
      return '\t';
    if (accept("\\r"))
      return '\r';
    const bool escaped = accept("\\");
    const auto letter = static_cast<unsigned char>(take());
    if (escaped && std::isalnum(letter) != 0)
      throw fault(fmt::format("\\{} is not supported", static_cast<char>(letter)));
    return letter;
  }

  ByteSet brackets() {
    const bool negated = accept("^");
    ByteSet bytes = bracket_member();
    while (!accept("]"))
      bytes |= bracket_member();
    return negated ? ~bytes : bytes;
  }

  ByteSet bracket_member() {
    if (accept("[:")) {
      const std::string_view name = rest_.substr(0, rest_.find(':'));
      if (named_class(name).none() || !accept(name) || !accept(":]"))
        throw fault("there is no class " + cited(name));
      return named_class(name);
    }
    if (const auto bytes = shorthand())
      return *bytes;
    const unsigned char first = character();
    const unsigned char last = !rest_.starts_with("-]") && accept("-") ? character() : first;
    if (first > last)
      throw fault("a range's ends are in the wrong order");
    return byte_range(first, last);
  }

  std::string_view text_;
  std::string_view rest_;
};

} // namespace

Pattern compile_pattern(std::string_view text) { return PatternCompiler(text).compile(); }

const ByteSet& word_bytes() {
  static const ByteSet bytes = named_class("word");
  return bytes;
}

} // namespace pgo_build
