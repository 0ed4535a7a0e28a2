// Builds located values from the events of nlohmann's parser.
#include "pgo_build/pipeline/located_json.hpp"

#include "pgo_build/support/json.hpp"
#include "pgo_build/support/utf8.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <sstream>

namespace pgo_build {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

std::size_t start_of_text(std::string_view text) {
  return text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

void check_encoding(const JsonSource& source) {
  const std::string_view text = source.text;
  const bool wide_ascii = text.size() >= 2 && (text[0] == '\0') != (text[1] == '\0');
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || wide_ascii)
    throw source.fault(0, "the file is encoded as UTF-16", "save it as UTF-8");
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    if (text[at] == '\0')
      throw source.fault(at, "the file holds a NUL byte", "give a text file, saved as UTF-8");
    size = first_utf8_character(text.substr(at)).bytes;
    if (size == 0)
      throw source.fault(at, "the byte 0x" + to_hex(text.substr(at, 1)) + " is not valid UTF-8",
                         "save the file as UTF-8");
  }
}

/// The first offset from `at` on that is in no comment and holds none of `skipped`.
std::size_t skip_filler(std::string_view text, std::size_t at, std::string_view skipped) {
  while ((at = text.find_first_not_of(skipped, at)) != std::string_view::npos) {
    const std::string_view opening = text.substr(at, 2);
    if (opening == "//") {
      at = text.find_first_of("\r\n", at);
    } else if (opening == "/*" && contains(text.substr(at + 2), "*/")) {
      at = text.find("*/", at + 2) + 2;
    } else {
      return at;
    }
  }
  return text.size();
}

/// The parser tells no positions, but its stream does: a token starts after the one before it.
class JsonTreeBuilder final : public Json::json_sax_t {
public:
  explicit JsonTreeBuilder(const JsonSource& source)
      : source_(source), stream_(std::string(source.text)), end_(start_of_text(source.text)) {}

  JsonNode build() {
    Json::sax_parse(stream_, this, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() override { return scalar(JsonType::Null, "null"); }
  bool boolean(bool value) override { return scalar(JsonType::Boolean, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return number(value);
  }
  bool string(string_t& text) override {
    refuse_nul(text);
    return scalar(JsonType::String, text);
  }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(JsonType::Object); }
  bool start_array(std::size_t /*size*/) override { return open(JsonType::List); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& text) override {
    refuse_nul(text);
    key_ = text;
    key_offset_ = take_token();
    const auto [first, is_new] = open_.back().keys.emplace(text, key_offset_);
    if (!is_new)
      throw source_.fault(key_offset_, member_path(path(), text) + ": duplicate key " + cited(text),
                          "keep one of the two",
                          {"the first is at " + source_.place(first->second)});
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view text = source_.text;
    const std::size_t next = skip_filler(text, end_, blanks);
    if (next == text.size() && values_ == 0)
      throw source_.fault(0, "the file is empty", R"(write an object with "targets" and "train")");
    if (text.substr(next).starts_with(',')) {
      const std::string_view after = text.substr(skip_filler(text, next + 1, blanks));
      if (after.starts_with(']') || after.starts_with('}'))
        throw source_.fault(next, "a trailing comma is not allowed in JSON", "remove this comma");
    }
    // The library's text is "[ID] parse error at PLACE: CONTEXT - CAUSE; last read: 'ANY TEXT'...".
    std::string_view cause = error.what();
    cause = cause.substr(0, std::min(cause.find("; last read"), std::size_t{300}));
    cause.remove_prefix(contains(cause, " - ") ? cause.find(" - ") + 3 : cause.find(' ') + 1);
    throw source_.fault(cause.starts_with("unexpected") ? token_start() : position - 1,
                        "invalid JSON: " + std::string(cause),
                        "check the commas, double quotes and brackets at this place and before it");
  }

private:
  static constexpr std::string_view blanks = " \t\r\n";

  struct Open {
    JsonNode* node;
    std::map<std::string, std::size_t> keys;
  };

  [[nodiscard]] std::size_t token_start() const {
    return skip_filler(source_.text, end_, " \t\r\n,:");
  }

  std::size_t take_token() {
    const std::size_t start = token_start();
    end_ = static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    return start;
  }

  /// Of the innermost list or object.
  [[nodiscard]] std::string path() const {
    std::string text;
    for (std::size_t i = 1; i < open_.size(); ++i) {
      const JsonNode& parent = *open_[i - 1].node;
      text = parent.type == JsonType::List ? fmt::format("{}[{}]", text, parent.children.size() - 1)
                                           : member_path(text, open_[i].node->key);
    }
    return text;
  }

  void refuse_nul(std::string_view text) const {
    if (text.find('\0') != std::string_view::npos)
      throw source_.fault(token_start(), cited(text) + " holds a NUL character",
                          "remove it: no argument, path or name can hold one");
  }

  JsonNode& add(JsonType type) {
    const std::size_t offset = take_token();
    if (++values_ > max_json_values)
      throw source_.fault(offset, fmt::format("more than the limit of {} values", max_json_values),
                          "move long lists into a script that a workload runs");
    JsonNode& node = open_.empty() ? root_ : open_.back().node->children.emplace_back();
    node.type = type;
    node.offset = offset;
    node.key = std::exchange(key_, {});
    node.key_offset = key_offset_;
    return node;
  }

  bool scalar(JsonType type, std::string_view text) {
    add(type).text = text;
    return true;
  }

  bool number(double value) {
    JsonNode& node = add(JsonType::Number);
    // To find a number's end, the parser has read past it.
    end_ = source_.text.find_first_not_of("0123456789+-.eE", node.offset);
    node.text = source_.text.substr(node.offset, end_ - node.offset);
    node.number = value;
    return true;
  }

  bool open(JsonType type) {
    if (open_.size() == max_json_depth)
      throw source_.fault(token_start(),
                          fmt::format("nesting deeper than the limit of {}", max_json_depth),
                          "look for brackets that were never closed");
    open_.push_back({&add(type), {}});
    return true;
  }

  bool close() {
    take_token();
    open_.pop_back();
    return true;
  }

  JsonSource source_;
  std::istringstream stream_;
  std::size_t end_; ///< Of the last token.
  std::size_t values_ = 0;
  JsonNode root_;
  std::vector<Open> open_;
  std::string key_;
  std::size_t key_offset_ = 0;
};

} // namespace

std::string JsonSource::place(std::size_t offset) const {
  if (!has_places)
    return std::string(origin);
  std::string_view before = text.substr(0, offset);
  before.remove_prefix(start_of_text(before));
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return fmt::format("{}:{}:{}", origin, std::ranges::count(before, '\n') + 1,
                     std::ssize(line) - std::ranges::count_if(line, continues_utf8_character) + 1);
}

Error JsonSource::fault(std::size_t offset, const std::string& cause, std::string fix,
                        Strings evidence) const {
  return bad_input(place(offset) + ": " + cause, std::move(fix), std::move(evidence));
}

JsonNode parse_located_json(const JsonSource& source) {
  check_encoding(source);
  return JsonTreeBuilder(source).build();
}

std::string cited(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 80);
  while (size > 0 && size < text.size() && continues_utf8_character(text[size]))
    --size;
  const Json start = std::string(text.substr(0, size)) + (size < text.size() ? "..." : "");
  return start.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string member_path(const std::string& object_path, std::string_view key) {
  const auto simple = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '$';
  };
  if (key.empty() || key.size() > 80 || !std::ranges::all_of(key, simple))
    return object_path + "[" + cited(key) + "]";
  return object_path + (object_path.empty() ? "" : ".") + std::string(key);
}

} // namespace pgo_build
