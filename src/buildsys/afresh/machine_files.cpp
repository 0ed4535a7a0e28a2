#include "pgo_build/buildsys/afresh/machine_files.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// True if the text went on with that sign.
bool skip_sign(std::string_view& text, char sign) {
  text = trim(text);
  if (!text.starts_with(sign))
    return false;
  text.remove_prefix(1);
  return true;
}

std::string take_until(std::string_view& text, std::string_view ends) {
  std::string taken(text.substr(0, text.find_first_of(ends)));
  text.remove_prefix(taken.size());
  return taken;
}

} // namespace

void MachineFiles::read(const fs::path& file) {
  std::string entry;
  for_each_line(file, [&](std::string_view line) {
    if (!trim(line).starts_with('#'))
      entry += replace_all(line, "@DIRNAME@", file.parent_path().string());
    if (std::ranges::count(entry, '[') > std::ranges::count(entry, ']'))
      return; // The list goes on.
    std::string_view text = entry;
    if (const std::string name = take_until(text, "="); skip_sign(text, '='))
      values_[std::string(trim(name))] = read_expression(text);
    entry.clear();
  });
}

Strings MachineFiles::operator[](const std::string& name) const {
  return values_.contains(name) ? values_.at(name).items : Strings();
}

// NOLINTBEGIN(misc-no-recursion): as deep as the lists of one entry.
MachineFiles::Value MachineFiles::read_expression(std::string_view& text) const {
  Value value = read_operand(text);
  for (;;) {
    const bool is_path = skip_sign(text, '/');
    if (!is_path && !skip_sign(text, '+'))
      return value;
    const Value next = read_operand(text);
    if (value.is_list || value.items.empty())
      append(value.items, next.items);
    else
      value.items.back() += (is_path ? "/" : "") + join(next.items, "");
  }
}

MachineFiles::Value MachineFiles::read_operand(std::string_view& text) const {
  Value value;
  if (skip_sign(text, '\'')) {
    value.items = {take_until(text, "'")};
    skip_sign(text, '\'');
  } else if (skip_sign(text, '[')) {
    value.is_list = true;
    for (bool goes_on = true; goes_on; goes_on = skip_sign(text, ','))
      append(value.items, read_expression(text).items);
    skip_sign(text, ']');
  } else if (const std::string name = take_until(text, " ,+/]"); values_.contains(name)) {
    value = values_.at(name);
  }
  return value;
}
// NOLINTEND(misc-no-recursion)

} // namespace pgo_build
