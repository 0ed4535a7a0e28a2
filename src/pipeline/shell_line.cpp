// As much of the shell's grammar (POSIX, "Shell Command Language") as decides how text is quoted.
#include "pgo_build/pipeline/shell_line.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/quote.hpp"

#include <utility>

namespace pgo_build {
namespace {

constexpr unsigned max_shell_depth = 64;
constexpr std::string_view name_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

enum class Quoting : std::uint8_t { Bare, Single, Double, Document, LiteralDocument, Arithmetic };

struct ShellWord {
  std::string text;
  bool started = false;
  bool quoted = false;
  bool plain = true;
  bool unknown = false; ///< It starts with a substitution.
};

struct HereDocument {
  std::string delimiter;
  bool literal = false;
  bool strips_tabs = false;
};

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

std::string quote_for(Quoting quoting, const std::string& value) {
  // Other plain text may still be read as a keyword, as the 2 of 2>FILE, or as the end of a $NAME.
  if (value.starts_with('/') && shell_quote(value) == value)
    return value;
  std::string in_single_quotes = replace_all(value, "'", R"('\'')");
  switch (quoting) {
  case Quoting::Bare:
    return "'" + in_single_quotes + "'";
  case Quoting::Single:
    return in_single_quotes;
  case Quoting::Double:
    return "\"'" + in_single_quotes + "'\"";
  case Quoting::Document:
    // ${0+} is always empty. It parts the value from a $NAME before it, and from the delimiter.
    return "${0+}" +
           replace_all(replace_all(replace_all(value, "\\", "\\\\"), "$", "\\$"), "`", "\\`");
  default:
    return value;
  }
}

// NOLINTBEGIN(misc-no-recursion): the grammar nests, and `expansion` bounds the depth.
class ShellScanner {
public:
  ShellScanner(std::string_view marked, const std::vector<MarkedValue>& values)
      : rest_(marked), values_(values) {}

  ShellLine scan() {
    commands(/*nested=*/false);
    return std::move(line_);
  }

private:
  [[nodiscard]] bool at(char letter) const { return rest_.starts_with(letter); }

  /// Copies text to the result, and returns it.
  std::string_view copy(std::size_t size = 1) {
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(text.size());
    line_.text += text;
    return text;
  }

  bool accept(std::string_view text) {
    return rest_.starts_with(text) && !copy(text.size()).empty();
  }

  [[nodiscard]] Error refusal(std::string_view place, std::string fix) const {
    return bad_input("${" + values_.at(next_value_).name + "} cannot be quoted " +
                         std::string(place),
                     std::move(fix));
  }

  void value(Quoting quoting, ShellWord& word) {
    const MarkedValue& value = values_.at(next_value_);
    if (!unsafe_.empty())
      throw refusal(unsafe_, "begin the line with NAME=${" + value.name + "}; and use $NAME there");
    if (quoting == Quoting::Arithmetic && value.name != "jobs")
      throw refusal("inside $((...))", "only ${jobs} is a number");
    const bool in_document = quoting == Quoting::Document || quoting == Quoting::LiteralDocument;
    if (in_document && contains(value.text, "\n"))
      throw refusal("in a here-document, since it holds a newline", "print it with printf");
    line_.text += quote_for(quoting, value.text);
    word.text += value.text;
    rest_.remove_prefix(1);
    ++next_value_;
  }

  /// Takes one character, value, escape or expansion.
  void step(Quoting quoting, ShellWord& word) {
    const bool expands = quoting != Quoting::Single && quoting != Quoting::LiteralDocument;
    if (at(value_mark))
      value(quoting, word);
    else if (expands && accept("\\"))
      escape(quoting, word);
    else if (expands && (at('$') || at('`')))
      expansion(quoting, word);
    else
      word.text += copy();
  }

  void escape(Quoting quoting, ShellWord& word) {
    if (at(value_mark))
      throw refusal("after a backslash", "remove the backslash; a literal ${ is written $${");
    word.quoted = true;
    const std::string_view letter = copy();
    if (quoting != Quoting::Bare && !contains("\"\\$`\n", letter))
      word.text += '\\';
    if (letter != "\n")
      word.text += letter;
  }

  void until(std::string_view closing, Quoting quoting, ShellWord& word) {
    while (!rest_.empty() && !accept(closing))
      step(quoting, word);
  }

  /// Like `step`, where quotes may open.
  void step_or_quote(Quoting quoting, ShellWord& word) {
    if (accept("\"")) {
      word.quoted = true;
      until("\"", Quoting::Double, word);
    } else if (quoting == Quoting::Bare && accept("'")) {
      word.quoted = true;
      until("'", Quoting::Single, word);
    } else {
      step(quoting, word);
    }
  }

  void expansion(Quoting quoting, ShellWord& word) {
    if (++depth_ > max_shell_depth)
      throw bad_input("substitutions nest deeper than the limit of " +
                          std::to_string(max_shell_depth),
                      "move the line into a script");
    word.plain = false;
    word.unknown = word.unknown || word.text.empty();
    word.text += '*';
    if (accept("$(("))
      arithmetic();
    else if (accept("$("))
      commands(/*nested=*/true);
    else if (accept("${"))
      parameter(quoting);
    else if (accept("`"))
      backticks();
    else if (!accept("$$") && accept("$") && quoting == Quoting::Bare && at('\''))
      unsafe_ = "after $', which shells read differently";
    else if (line_.text.ends_with('$'))
      copy(rest_.find_first_not_of(name_letters));
    --depth_;
  }

  void arithmetic() {
    ShellWord ignored;
    for (int open = 2; open > 0 && !rest_.empty();) {
      open += static_cast<int>(at('(')) - static_cast<int>(at(')'));
      step(Quoting::Arithmetic, ignored);
    }
  }

  void parameter(Quoting quoting) {
    constexpr std::string_view inside = "inside the shell's own ${...}";
    const std::string_view before = std::exchange(unsafe_, inside);
    ShellWord ignored;
    while (!rest_.empty() && !accept("}"))
      step_or_quote(quoting, ignored);
    if (unsafe_ == inside)
      unsafe_ = before;
  }

  void backticks() {
    while (!rest_.empty() && !accept("`")) {
      accept("\\");
      if (at(value_mark))
        throw refusal("inside backticks", "write $(COMMAND) instead of `COMMAND`");
      copy();
    }
  }

  ShellWord word() {
    ShellWord word;
    while (!rest_.empty() && !is_one_of(rest_[0], " \t\n;&|<>()")) {
      if (is_one_of(rest_[0], "*?[") || (at('~') && !word.started))
        word.plain = false;
      word.started = true;
      step_or_quote(Quoting::Bare, word);
    }
    return word;
  }

  void comment() {
    for (const char letter : rest_.substr(0, rest_.find('\n'))) {
      rest_.remove_prefix(1);
      if (letter == value_mark)
        ++next_value_;
      else
        line_.text += letter;
    }
  }

  HereDocument document_header() {
    const bool strips_tabs = accept("-");
    copy(rest_.find_first_not_of(" \t"));
    const std::string_view before = std::exchange(unsafe_, "in a here-document's delimiter");
    const ShellWord delimiter = word();
    unsafe_ = delimiter.plain ? before : "after a here-document with such a delimiter";
    return {delimiter.text, delimiter.quoted, strips_tabs};
  }

  void document_body(const HereDocument& document) {
    while (!rest_.empty()) {
      if (document.strips_tabs)
        copy(rest_.find_first_not_of('\t'));
      if (rest_.substr(0, rest_.find('\n')) == document.delimiter) {
        copy(document.delimiter.size() + 1);
        return;
      }
      ShellWord line;
      until("\n", document.literal ? Quoting::LiteralDocument : Quoting::Document, line);
      if (document.literal && line.text == document.delimiter)
        throw bad_input("a placeholder's value would end the here-document " + document.delimiter,
                        "choose another delimiter");
    }
  }

  void command_word(bool nested) {
    const bool redirected = trim(line_.text).ends_with('>');
    ShellWord found = word();
    // A pattern's ")" would be taken for the end of the substitution.
    if (nested && !found.quoted && found.text == "case")
      unsafe_ = "after the word case inside $(...)";
    if (!found.unknown && !found.text.empty())
      (redirected ? line_.redirected : line_.words).push_back(std::move(found.text));
  }

  /// If `nested`, up to the parenthesis that ends a command substitution.
  void commands(bool nested) {
    std::vector<HereDocument> pending;
    for (int open = 1; !rest_.empty() && (open > 0 || !nested);) {
      open += static_cast<int>(at('(')) - static_cast<int>(at(')'));
      if (at('#')) {
        comment();
      } else if (accept("\n")) {
        for (const HereDocument& document : std::exchange(pending, {}))
          document_body(document);
      } else if (accept("\\\n") || accept("<<<")) {
        continue;
      } else if (accept("<<")) {
        pending.push_back(document_header());
      } else if (is_one_of(rest_[0], " \t;&|<>()")) {
        copy();
      } else {
        command_word(nested);
      }
    }
  }

  std::string_view rest_;
  const std::vector<MarkedValue>& values_;
  std::size_t next_value_ = 0;
  unsigned depth_ = 0;
  std::string_view unsafe_; ///< Why no value can stand here; empty if one can.
  ShellLine line_;
};
// NOLINTEND(misc-no-recursion)

} // namespace

ShellLine fill_shell_line(std::string_view marked, const std::vector<MarkedValue>& values) {
  return ShellScanner(marked, values).scan();
}

} // namespace pgo_build
