// What the operators do. A wrong type, an overflow and a bad index each throw ScriptError.
#pragma once

#include "syntax.hpp"

namespace pebble {

inline Integer divide(Op op, Integer left, Integer right, int line) {
  if (right == 0)
    throw ScriptError(line, "division by zero");
  if (left == INT64_MIN && right == -1)
    throw ScriptError(line, "integer overflow");
  return op == Op::Divide ? left / right : left % right;
}

inline Integer calculate(Op op, Integer left, Integer right, int line) {
  Integer result = 0;
  bool overflow = false;
  if (op == Op::Add)
    overflow = __builtin_add_overflow(left, right, &result);
  else if (op == Op::Subtract)
    overflow = __builtin_sub_overflow(left, right, &result);
  else if (op == Op::Multiply)
    overflow = __builtin_mul_overflow(left, right, &result);
  else
    result = divide(op, left, right, line);
  if (overflow)
    throw ScriptError(line, "integer overflow");
  return result;
}

/// Two integers or two strings.
inline bool less(const Value& first, const Value& second, int line) {
  if (const auto* text = std::get_if<StringPtr>(&first))
    return **text < *as<StringPtr>(second, line);
  return as<Integer>(first, line) < as<Integer>(second, line);
}

/// Any infix operator but `and` and `or`, which may leave their right side alone.
inline Value apply(Op op, const Value& a, const Value& b, int line) {
  switch (op) {
  case Op::Equal:
    return equal(a, b);
  case Op::NotEqual:
    return !equal(a, b);
  case Op::Less:
    return less(a, b, line);
  case Op::LessEqual:
    return !less(b, a, line);
  case Op::Greater:
    return less(b, a, line);
  case Op::GreaterEqual:
    return !less(a, b, line);
  default:
    if (op == Op::Add && std::holds_alternative<StringPtr>(a))
      return make_string(*as<StringPtr>(a, line) + *as<StringPtr>(b, line));
    return calculate(op, as<Integer>(a, line), as<Integer>(b, line), line);
  }
}

inline std::size_t checked_index(const Value& index, std::size_t size, int line) {
  const Integer number = as<Integer>(index, line);
  if (number < 0 || number >= static_cast<Integer>(size))
    throw ScriptError(line, "index " + std::to_string(number) + " is outside a length of " +
                                std::to_string(size));
  return number;
}

inline Value& list_item(const Value& list, const Value& index, int line) {
  std::vector<Value>& items = as<ListPtr>(list, line)->items;
  return items[checked_index(index, items.size(), line)];
}

/// An item of a list, or a byte of a string as an integer.
inline Value item(const Value& sequence, const Value& index, int line) {
  if (const auto* text = std::get_if<StringPtr>(&sequence))
    return Integer{
        static_cast<unsigned char>((**text)[checked_index(index, (*text)->size(), line)])};
  return list_item(sequence, index, line);
}

} // namespace pebble
