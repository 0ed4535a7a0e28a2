// The values that scripts compute with.
#include "value.hpp"

#include <algorithm>
#include <array>

namespace pebble {
namespace {

/// `open` holds the lists that are being shown, one of which may hold itself.
std::string show(const Value& value, std::vector<const List*>& open) {
  if (const auto* truth = std::get_if<bool>(&value))
    return *truth ? "true" : "false";
  if (const auto* number = std::get_if<Integer>(&value))
    return std::to_string(*number);
  if (const auto* text = std::get_if<StringPtr>(&value))
    return **text;
  const auto* list = std::get_if<ListPtr>(&value);
  if (list == nullptr)
    return "nil";
  if (open.size() == 100 || std::find(open.begin(), open.end(), list->get()) != open.end())
    return "[...]";
  open.push_back(list->get());
  std::string text = "[";
  const char* separator = "";
  for (const Value& item : (*list)->items) {
    text.append(separator).append(show(item, open));
    separator = ", ";
  }
  open.pop_back();
  return text + "]";
}

} // namespace

List::~List() {
  while (!items.empty()) {
    const Value last = std::move(items.back());
    items.pop_back();
    const auto* inner = std::get_if<ListPtr>(&last);
    if (inner != nullptr && inner->use_count() == 1)
      std::move((*inner)->items.begin(), (*inner)->items.end(), std::back_inserter(items));
  }
}

Value make_string(std::string text) { return std::make_shared<const std::string>(std::move(text)); }

std::string type_name(const Value& value) {
  constexpr std::array names = {"nil", "a boolean", "an integer", "a string", "a list"};
  return names.at(value.index());
}

std::string to_text(const Value& value) {
  std::vector<const List*> open;
  return show(value, open);
}

bool equal(const Value& left, const Value& right) {
  const auto* left_text = std::get_if<StringPtr>(&left);
  const auto* right_text = std::get_if<StringPtr>(&right);
  if (left_text != nullptr && right_text != nullptr)
    return **left_text == **right_text;
  return left == right;
}

} // namespace pebble
