// JSON files.
#pragma once

#include "pgo_build/support/files.hpp"

#include <nlohmann/json.hpp>

namespace pgo_build {

using Json = nlohmann::json;

inline Json read_json(const fs::path& file) { return Json::parse(read_file(file)); }

/// Indented text. Tools print any bytes, so invalid UTF-8 is replaced instead of refused.
template <typename AnyJson> std::string to_text(const AnyJson& json) {
  return json.dump(2, ' ', false, AnyJson::error_handler_t::replace) + "\n";
}

} // namespace pgo_build
