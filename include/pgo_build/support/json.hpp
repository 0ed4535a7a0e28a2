// JSON files.
#pragma once

#include "pgo_build/support/files.hpp"

#include <concepts>
#include <nlohmann/json.hpp>

/// An optional value is null when it is absent.
template <typename Value> struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(auto& json, const std::optional<Value>& value) {
    if (value)
      json = *value;
  }
  static void from_json(const auto& json, std::optional<Value>& value) {
    if (!json.is_null())
      value = json.template get<Value>();
  }
};

/// Stores a struct as an object. A field that an earlier release did not write takes its default.
/// As templates, these are compiled only where they are used, unlike those of the library's macro.
#define PGO_BUILD_JSON(Type, ...)                                                                  \
  template <std::same_as<nlohmann::json> AnyJson>                                                  \
  void to_json(AnyJson& nlohmann_json_j, const Type& nlohmann_json_t) {                            \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                       \
  }                                                                                                \
  template <std::same_as<nlohmann::json> AnyJson>                                                  \
  void from_json(const AnyJson& json, Type& value) {                                               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(PGO_BUILD_READ_FIELD, __VA_ARGS__))                   \
  }
#define PGO_BUILD_READ_FIELD(field)                                                                \
  if (json.contains(#field))                                                                       \
    json[#field].get_to(value.field);

namespace pgo_build {

using Json = nlohmann::json;

// These are not inline, since the library's parser and writer take seconds to compile.

/// Throws Json::exception.
Json parse_json(std::string_view text);
/// Gives a value that `is_discarded` instead.
Json try_parse_json(std::string_view text);
Json read_json(const fs::path& file);

/// Tools print any bytes, so these replace invalid UTF-8 instead of refusing it.
std::string to_line(const Json& json);
/// Indented, and with a newline at its end.
std::string to_text(const Json& json);
std::string to_text(const nlohmann::ordered_json& json);

} // namespace pgo_build
