// Regular expressions as people write them, matched by the C library's automaton. Backtracking
// matchers, such as std::regex, overflow the stack on `(a|b)*c` and a long line.
#include "pgo_build/pipeline/expectation.hpp"

#include "pgo_build/pipeline/located_json.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>
#include <regex.h>
#include <utility>

namespace pgo_build {
namespace {

/// regcomp writes each repetition out, and its cost grows faster than the result.
constexpr std::size_t max_pattern_size = 1000;

/// Rewrites a pattern as a POSIX extended one, and refuses what that would silently misread.
class PosixPattern {
public:
  explicit PosixPattern(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  std::string translate() {
    while (!rest_.empty()) {
      token();
      if (size_ > max_pattern_size)
        throw fault(fmt::format("with its repetitions written out it passes the limit of {} items",
                                max_pattern_size));
    }
    if (!groups_.empty())
      throw fault("a ( is never closed");
    return posix_;
  }

  [[nodiscard]] Error fault(const std::string& cause) const {
    return bad_input(cited(pattern_) + " is no valid regular expression: " + cause,
                     R"(to match one of ()[]{}*+?.|^$ itself, put \\ before it)");
  }

private:
  bool accept(std::string_view text) {
    const bool found = rest_.starts_with(text);
    rest_.remove_prefix(found ? text.size() : 0);
    return found;
  }

  char take(const char* cause_at_end) {
    if (rest_.empty())
      throw fault(cause_at_end);
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    return letter;
  }

  void add(std::string_view text, bool repeatable = true) {
    posix_ += text;
    last_size_ = repeatable ? 1 : 0;
    ++size_;
  }

  void token() {
    const char letter = take("");
    if (letter == '\\')
      escape();
    else if (letter == '[')
      bracket();
    else if (letter == '(')
      open_group();
    else if (letter == ')')
      close_group();
    else if (letter == '*' || letter == '+' || letter == '?')
      repeat({&letter, 1}, letter == '+' ? 2 : 1);
    else if (letter == '{')
      brace();
    else
      add({&letter, 1}, letter != '^' && letter != '$' && letter != '|');
  }

  void open_group() {
    if (!accept("?:") && rest_.starts_with('?'))
      throw fault("lookaround, named groups and flags such as (?i) are not supported");
    groups_.push_back(size_);
    add("(", false);
  }

  void close_group() {
    if (groups_.empty())
      throw fault("a ) closes nothing");
    posix_ += ')';
    last_size_ = size_ - groups_.back();
    groups_.pop_back();
  }

  void repeat(std::string_view text, std::size_t copies) {
    if (last_size_ == 0)
      throw fault(std::string(text) + " has nothing to repeat");
    accept("?"); // A lazy repetition matches the same lines.
    posix_ += text;
    size_ += std::exchange(last_size_, 0) * (std::max<std::size_t>(copies, 1) - 1);
  }

  /// A brace that begins no count is itself, as in {"ok": true}.
  void brace() {
    const std::string counts(rest_.substr(0, rest_.find_first_not_of("0123456789,")));
    const Strings bounds = split(counts, ',');
    if (bounds.empty() || !accept(counts + "}")) {
      add("\\{");
      return;
    }
    const std::uint64_t most = parse_unsigned(bounds.back()).value_or(UINT64_MAX);
    repeat("{" + counts + "}", std::min<std::uint64_t>(most, max_pattern_size) + 1);
  }

  /// What \d, \s or \w stands for inside brackets; empty for another letter.
  static std::string class_of(char letter) {
    static const std::map<char, std::string> classes = {
        {'d', "[:digit:]"}, {'s', "[:space:]"}, {'w', "[:alnum:]_"}};
    const auto found = classes.find(letter);
    return found == classes.end() ? "" : found->second;
  }

  char escaped_character(char letter) {
    if (letter == 't' || letter == 'r')
      return letter == 't' ? '\t' : '\r';
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0)
      throw fault(fmt::format("\\{} is not supported here", letter));
    return letter;
  }

  void escape() {
    const char letter = take("it ends with a backslash");
    const char lower = to_lower({&letter, 1})[0];
    if (const std::string members = class_of(lower); !members.empty()) {
      add((letter == lower ? "[" : "[^") + members + "]");
    } else if (lower == 'b') {
      add(std::string("\\") + letter, false);
    } else {
      const std::string itself(1, escaped_character(letter));
      add(contains("()[]{}*+?.|^$\\", itself) ? "\\" + itself : itself);
    }
  }

  void bracket() {
    std::string text = accept("^") ? "[^" : "[";
    do
      text += bracket_member();
    while (!accept("]"));
    add(text + "]");
  }

  std::string bracket_member() {
    constexpr const char* unclosed = "a [ is never closed";
    if (rest_.starts_with("[:") && contains(rest_, ":]")) {
      std::string named(rest_.substr(0, rest_.find(":]") + 2));
      accept(named);
      return named;
    }
    char letter = take(unclosed);
    if (letter == '\\') {
      letter = take(unclosed);
      if (std::string members = class_of(letter); !members.empty())
        return accept("-") ? members + "[.-.]" : members;
      letter = escaped_character(letter);
    } else if (letter == '-') {
      return "-";
    }
    // POSIX has no escapes in brackets, but [.X.] is X wherever it stands.
    const std::string itself(1, letter);
    return contains("[]^-", itself) ? "[." + itself + ".]" : itself;
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::string posix_;
  std::vector<std::size_t> groups_; ///< The size at each open parenthesis.
  std::size_t size_ = 0;
  std::size_t last_size_ = 0; ///< Of what a repetition would apply to; 0 if there is nothing.
};

} // namespace

struct Expectation::Compiled {
  explicit Compiled(const std::string& pattern) {
    PosixPattern posix(pattern);
    // Anchored, it takes one pass; otherwise regexec starts over at every byte of the line.
    const std::string anchored = "^.*(" + posix.translate() + ")";
    if (const int code = ::regcomp(&regex, anchored.c_str(), REG_EXTENDED | REG_NOSUB)) {
      std::array<char, 200> cause = {};
      ::regerror(code, &regex, cause.data(), cause.size());
      throw posix.fault(to_lower(cause.data()));
    }
  }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() { ::regfree(&regex); }

  regex_t regex = {};
};

Expectation::Expectation(const std::string& pattern)
    : compiled_(std::make_shared<const Compiled>(pattern)) {}

bool Expectation::matches(std::string_view line) const {
  std::string text(line);
  std::ranges::replace(text, '\0', '\x01'); // regexec would stop there.
  const auto found = [&] { return ::regexec(&compiled_->regex, text.c_str(), 0, nullptr, 0) == 0; };
  if (found())
    return true;
  if (!text.ends_with('\r'))
    return false;
  text.pop_back();
  return found();
}

} // namespace pgo_build
