#include "pgo_build/pipeline/document.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

std::string on_one_line(const Keys& value) {
  return value.dump(-1, ' ', false, Keys::error_handler_t::replace);
}

} // namespace

std::string Document::spell(const fs::path& path) const {
  const fs::path whole = fs::absolute(path);
  return is_within(whole, base) ? whole.lexically_relative(base) : whole;
}

std::string Document::text() const {
  Strings members;
  for (const auto& [key, value] : keys.items()) {
    std::string text = on_one_line(value);
    if (value.is_array() && !value.empty() && value.front().is_object()) {
      Strings items;
      for (const Keys& item : value)
        items.push_back(on_one_line(item));
      text = "[\n    " + join(items, ",\n    ") + "\n  ]";
    }
    members.push_back(fmt::format("  \"{}\": {}", key, text));
  }
  return "{\n" + join(members, ",\n") + "\n}\n";
}

} // namespace pgo_build
