// JSON that people write: each value remembers where it stands, so that a fault can point at it.
#pragma once

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/text.hpp"

namespace pgo_build {

enum class JsonType : std::uint8_t { Null, Boolean, Number, String, List, Object };

struct JsonNode {
  JsonType type = JsonType::Null;
  std::size_t offset = 0;
  std::string text; ///< A string's contents; any other scalar as it is written.
  double number = 0;
  std::string key; ///< Of an object's member.
  std::size_t key_offset = 0;
  std::vector<JsonNode> children; ///< In the order written.
};

/// A text and its name. Both must outlive this.
struct JsonSource {
  std::string_view text;
  std::string_view origin;
  bool has_places = true; ///< False for values that come from no text.

  /// "ORIGIN:LINE:COLUMN", where a column is a character; or else the origin alone.
  [[nodiscard]] std::string place(std::size_t offset) const;
  [[nodiscard]] Error fault(std::size_t offset, const std::string& cause, std::string fix,
                            Strings evidence = {}) const;
};

constexpr std::size_t max_json_depth = 32;
constexpr std::size_t max_json_values = 500'000;

/// Accepts comments and a byte-order mark. Refuses duplicate keys, NUL, and all but UTF-8.
JsonNode parse_located_json(const JsonSource& source);

/// Someone's text in double quotes, cut short and with control characters escaped, for a message.
std::string cited(std::string_view text);

/// The path of a member, such as `train[0].env`, given that of its object.
std::string member_path(const std::string& object_path, std::string_view key);

} // namespace pgo_build
