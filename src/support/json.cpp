#include "pgo_build/support/json.hpp"

namespace pgo_build {
namespace {

template <typename AnyJson> std::string dump(const AnyJson& json, int indent) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

} // namespace

Json parse_json(std::string_view text) { return Json::parse(text); }
Json try_parse_json(std::string_view text) { return Json::parse(text, nullptr, false); }
Json read_json(const fs::path& file) { return parse_json(read_file(file)); }

std::string to_line(const Json& json) { return dump(json, -1); }
std::string to_text(const Json& json) { return dump(json, 2) + "\n"; }
std::string to_text(const nlohmann::ordered_json& json) { return dump(json, 2) + "\n"; }

} // namespace pgo_build
