// The regular expressions of `expect`, searched by RE2.
#include "pgo_build/pipeline/expectation.hpp"

#include "pgo_build/pipeline/located_json.hpp"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <map>
#include <re2/re2.h>

namespace pgo_build {
namespace {

constexpr std::size_t max_pattern_bytes = 100'000;

Error pattern_past(std::string_view pattern, const std::string& limit) {
  return bad_input(cited(pattern) + " passes the limit of " + limit,
                   "shorten it, or write + for a large count");
}

Error invalid_pattern(std::string_view pattern, const std::string& cause) {
  return bad_input(cited(pattern) + " is no valid regular expression: " + cause,
                   R"(to match one of ()[]{}*+?.|^$ itself, put \\ before it)");
}

/// Rewrites a pattern of the documented dialect in RE2's, which reads `$`, `\s`, `{,3}` and escaped
/// bytes otherwise, and has escapes and flags that we refuse.
///
/// `$` also matches before a carriage return that ends the line. RE2 has such an anchor only for a
/// newline, which no line holds. So that carriage return is searched as a newline, and a set of
/// bytes gets the newline if and only if it has the carriage return.
class Re2Spelling {
public:
  explicit Re2Spelling(std::string_view pattern)
      : pattern_(pattern), rest_(pattern.data(), pattern.size()) {}

  std::string whole() {
    std::string spelt;
    while (!rest_.empty())
      spelt += item();
    return spelt;
  }

private:
  bool accept(const char* text) {
    const bool found = rest_.starts_with(text);
    rest_.remove_prefix(found ? std::string_view(text).size() : 0);
    return found;
  }

  std::string item() {
    static const RE2 same_in_both(R"((\(\?:|[()|*+?.]|\\[bB]))");
    static const RE2 counts(R"(\{(\d*)(,?)(\d*)\})");
    if (rest_.starts_with("(?") && !rest_.starts_with("(?:"))
      throw invalid_pattern(pattern_,
                            "lookaround, named groups and flags such as (?i) are not supported");
    if (std::string text; RE2::Consume(&rest_, same_in_both, &text))
      return text;
    // A brace that begins no count is itself, as in {"ok": true}.
    if (std::string least, comma, most; !rest_.starts_with("{}") && !rest_.starts_with("{,}") &&
                                        RE2::Consume(&rest_, counts, &least, &comma, &most))
      return repetition(count("0" + least), comma, most);
    if (accept("^"))
      return "\\A";
    if (accept("$"))
      return "(?m:$)";
    return accept("[") ? brackets() : set_of(member(false));
  }

  /// RE2 takes a count with a leading zero, or with ten digits, for plain text.
  static std::uint64_t count(const std::string& digits) {
    return std::min<std::uint64_t>(parse_unsigned(digits).value_or(9999), 9999);
  }

  [[nodiscard]] std::string repetition(std::uint64_t least, const std::string& comma,
                                       const std::string& most) const {
    if (most.empty())
      return fmt::format("{{{}{}}}", least, comma);
    if (least > count(most))
      throw invalid_pattern(pattern_, "a count's bounds are in the wrong order");
    return fmt::format("{{{},{}}}", least, count(most));
  }

  /// `\P{Any}` adds nothing, but lets a set be empty. The group keeps RE2 from merging
  /// alternatives, which its release 2022-06 gets wrong for `k|[kK]` and for bytes above 127.
  static std::string set_of(const std::string& members) { return "([" + members + "\\P{Any}])"; }

  std::string brackets() {
    std::string members = accept("^") ? "^" : "";
    members += member(true);
    while (!accept("]"))
      members += member(true);
    return set_of(members);
  }

  std::string member(bool in_brackets) {
    static const std::map<std::string, std::string> respelt = {
        {"\\s", "[:space:]"}, {"\\S", "[:^space:]"}, {"[:cntrl:]", R"(\x01-\x1f\x7f)"}};
    static const RE2 named(R"((\\[dDsSwW]|\[:\w*:\]))");
    if (std::string name;
        (in_brackets || rest_.starts_with("\\")) && RE2::Consume(&rest_, named, &name))
      return respelt.contains(name) ? respelt.at(name) : name;
    if (in_brackets && rest_.starts_with("[:"))
      throw invalid_pattern(pattern_, "a class is written [:NAME:]");
    const unsigned first = character();
    const unsigned last =
        in_brackets && !rest_.starts_with("-]") && accept("-") ? character() : first;
    if (first > last)
      throw invalid_pattern(pattern_, "a range's ends are in the wrong order");
    std::string bytes;
    for (unsigned byte = first; byte <= last; ++byte)
      if (byte != '\n')
        bytes += byte == '\r' ? "\\r\\n" : fmt::format("\\x{:02x}", byte);
    return bytes;
  }

  unsigned char character() {
    if (accept("\\t"))
      return '\t';
    if (accept("\\r"))
      return '\r';
    const bool escaped = accept("\\");
    if (rest_.empty())
      throw invalid_pattern(pattern_, "it ends inside brackets or with a backslash");
    const auto letter = static_cast<unsigned char>(rest_[0]);
    rest_.remove_prefix(1);
    if (escaped && std::isalnum(letter) != 0)
      throw invalid_pattern(pattern_, fmt::format("\\{:c} is not supported", letter));
    return letter;
  }

  std::string_view pattern_;
  re2::StringPiece rest_;
};

} // namespace

Expectation::Expectation(const std::string& pattern) {
  if (pattern.size() > max_pattern_bytes)
    throw pattern_past(pattern, fmt::format("{} bytes", max_pattern_bytes));
  RE2::Options options(RE2::Latin1);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  compiled_ = std::make_shared<const RE2>(Re2Spelling(pattern).whole(), options);
  if (compiled_->error_code() == RE2::ErrorRepeatSize)
    throw pattern_past(pattern, "1000 repetitions, with nested counts multiplied");
  if (!compiled_->ok())
    throw invalid_pattern(pattern, compiled_->error().substr(0, compiled_->error().find(':')));
}

bool Expectation::matches(std::string_view line) const {
  std::string searched(line);
  if (searched.ends_with('\r'))
    searched.back() = '\n';
  return RE2::PartialMatch(searched, *compiled_);
}

} // namespace pgo_build
