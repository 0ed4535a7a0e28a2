// The functions that every script has.
#pragma once

#include "value.hpp"

namespace pebble {

struct Builtin {
  std::string name;
  std::size_t parameters;
  /// `arguments` points to `parameters` values.
  Value (*run)(const Value* arguments, int line);
};

const std::vector<Builtin>& builtins();

} // namespace pebble
