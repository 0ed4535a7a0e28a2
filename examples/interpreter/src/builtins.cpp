// The functions that every script has.
#include "builtins.hpp"

#include <cstdio>

namespace pebble {
namespace {

Value print(const Value* arguments, int /*line*/) {
  const std::string text = to_text(arguments[0]) + "\n";
  std::fwrite(text.data(), 1, text.size(), stdout);
  return Nil();
}

Value str(const Value* arguments, int /*line*/) { return make_string(to_text(arguments[0])); }

Value len(const Value* arguments, int line) {
  if (const auto* text = std::get_if<StringPtr>(&arguments[0]))
    return static_cast<Integer>((*text)->size());
  return static_cast<Integer>(as<ListPtr>(arguments[0], line)->items.size());
}

Value filled(const Value* arguments, int line) {
  const Integer count = as<Integer>(arguments[0], line);
  if (count < 0 || count > 100'000'000)
    throw ScriptError(line, "cannot make a list of " + std::to_string(count) + " items");
  auto list = std::make_shared<List>();
  list->items.assign(count, arguments[1]);
  return list;
}

Value push(const Value* arguments, int line) {
  as<ListPtr>(arguments[0], line)->items.push_back(arguments[1]);
  return Nil();
}

Value pop(const Value* arguments, int line) {
  std::vector<Value>& items = as<ListPtr>(arguments[0], line)->items;
  if (items.empty())
    throw ScriptError(line, "the list is empty");
  Value last = std::move(items.back());
  items.pop_back();
  return last;
}

} // namespace

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all = {{"print", 1, print}, {"str", 1, str},
                                           {"len", 1, len},     {"filled", 2, filled},
                                           {"push", 2, push},   {"pop", 1, pop}};
  return all;
}

} // namespace pebble
