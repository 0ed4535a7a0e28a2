// The values that scripts compute with.
#pragma once

#include "error.hpp"

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

namespace pebble {

struct List;
using Nil = std::monostate;
using Integer = std::int64_t;
using StringPtr = std::shared_ptr<const std::string>;
using ListPtr = std::shared_ptr<List>;
/// Copies of a list share its items.
using Value = std::variant<Nil, bool, Integer, StringPtr, ListPtr>;

struct List {
  std::vector<Value> items;

  /// Frees nested lists in a loop, since a long chain of them would overflow the stack.
  ~List();
};

Value make_string(std::string text);
std::string type_name(const Value& value);
/// What `print` shows.
std::string to_text(const Value& value);
/// Strings are equal by their text; a list is equal only to itself.
bool equal(const Value& left, const Value& right);

/// The content of a value that must be of one type.
template <typename Type> const Type& as(const Value& value, int line) {
  if (const auto* content = std::get_if<Type>(&value))
    return *content;
  throw ScriptError(line, "expected " + type_name(Type()) + ", found " + type_name(value));
}

} // namespace pebble
