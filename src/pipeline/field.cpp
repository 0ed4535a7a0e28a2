// Typed access to the values of a pipeline file.
#include "pgo_build/pipeline/field.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace pgo_build {
namespace {

std::string describe_node(const JsonNode& node) {
  switch (node.type) {
  case JsonType::String:
    return "the string " + cited(node.text);
  case JsonType::List:
    return "a list";
  case JsonType::Object:
    return "an object";
  default:
    return node.text.substr(0, 80);
  }
}

/// NAME, of a member whose key is NAME or NAME:TYPE.
std::string variable_name(const Field& definition, ProjectKind kind) {
  static const Strings types = cmake_type_names();
  const std::string& key = definition.key();
  if (settings_key(kind) != "cmake") {
    const char* refused = kind == ProjectKind::Make ? "= \n:" : "= \n";
    if (key.empty() || key.starts_with('-') || key.find_first_of(refused) != std::string::npos)
      throw definition.key_fault(cited(key) + " is not the name of an option or a variable",
                                 R"(write "NAME": VALUE, without -D)");
    return key;
  }
  const std::size_t colon = key.find(':');
  std::string name = key.substr(0, colon);
  if (name.empty() || name.starts_with('-') || key.find_first_of("=\"\n") != std::string::npos)
    throw definition.key_fault(cited(key) + " is not the name of a CMake variable",
                               R"(write "NAME": VALUE or "NAME:TYPE": VALUE, without -D)");
  if (colon != std::string::npos && !contains(types, key.substr(colon + 1)))
    throw definition.key_fault("unknown CMake type " + cited(key.substr(colon + 1)),
                               "did you mean " + cited(nearest(key.substr(colon + 1), types)) + "?",
                               {"valid types: " + join(types, ", ")});
  return name;
}

} // namespace

bool Field::boolean() const {
  if (!is(JsonType::Boolean))
    throw wrong_type("true or false");
  return node_->text == "true";
}

const std::string& Field::string() const {
  if (!is(JsonType::String))
    throw wrong_type("a string");
  return node_->text;
}

const std::string& Field::nonempty_string() const {
  if (string().empty())
    throw fault("the string is empty", "fill it in, or remove it");
  return string();
}

double Field::positive_number(std::uint64_t most) const {
  if (!is(JsonType::Number) || node_->number <= 0 || node_->number > static_cast<double>(most))
    throw wrong_type(fmt::format("a number above 0 and at most {}", most));
  return node_->number;
}

std::uint64_t Field::positive_integer(std::uint64_t most) const {
  const double number = node_->number;
  if (!is(JsonType::Number) || number < 1 || number > static_cast<double>(most) ||
      number != std::floor(number))
    throw wrong_type(fmt::format("an integer from 1 to {}", most));
  return static_cast<std::uint64_t>(number);
}

std::size_t Field::choice(const Strings& names) const {
  if (!is(JsonType::String))
    throw wrong_type("one of \"" + join(names, "\", \"") + "\"");
  return checked([&](const std::string& name) { return choose_name(name, names, "value"); });
}

Strings Field::strings(TextReader read) const {
  if (!is(JsonType::List))
    throw wrong_type("a list of strings");
  Strings texts;
  for (const Field& item : items())
    texts.push_back(read(item));
  return texts;
}

Strings Field::nonempty_strings(TextReader read) const {
  Strings texts = strings(read);
  if (texts.empty())
    throw fault("the list is empty", "give it at least one entry");
  return texts;
}

Definitions Field::definitions(TextReader read, ProjectKind kind) const {
  Definitions result;
  std::set<std::string> names;
  for (const Field& definition : members()) {
    const auto [name, is_new] = names.insert(variable_name(definition, kind));
    if (!is_new)
      throw definition.key_fault("duplicate definition of " + cited(*name), "keep one of the two");
    result[definition.key()] = definition.definition_value(read, kind);
  }
  return result;
}

std::string Field::definition_value(TextReader read, ProjectKind kind) const {
  // How each kind of project spells false, true, and what stands between the items of a list.
  static const std::map<std::string, Strings> spellings{
      {"cmake", {"OFF", "ON", ";"}}, {"meson", {"false", "true", ","}}, {"make", {"0", "1", " "}}};
  const Strings& spelling = spellings.at(settings_key(kind));
  switch (node_->type) {
  case JsonType::Boolean:
    return spelling[boolean() ? 1 : 0];
  case JsonType::Number:
    return node_->text; // As written: version 3.10 is not 3.1.
  case JsonType::String:
    return read(*this);
  case JsonType::List:
    return join(strings(read), spelling[2]);
  default:
    throw wrong_type("a string, a boolean, a number or a list of strings");
  }
}

std::vector<Field> Field::items() const {
  if (!is(JsonType::List))
    throw wrong_type("a list");
  std::vector<Field> fields;
  fields.reserve(size());
  for (const JsonNode& child : node_->children)
    fields.emplace_back(*source_, child, fmt::format("{}[{}]", path_, fields.size()));
  return fields;
}

std::vector<Field> Field::members() const {
  if (!is(JsonType::Object))
    throw wrong_type("an object");
  std::vector<Field> fields;
  fields.reserve(size());
  for (const JsonNode& child : node_->children)
    fields.push_back(member(child));
  return fields;
}

Field Field::member(const JsonNode& child) const {
  return {*source_, child, member_path(path_, child.key)};
}

std::optional<Field> Field::find(std::string_view key) const {
  for (const JsonNode& child : node_->children)
    if (child.key == key)
      return member(child);
  return std::nullopt;
}

Field Field::require(std::string_view key, std::string_view example) const {
  if (const auto field = find(key))
    return *field;
  throw fault("the key " + cited(key) + " is missing",
              fmt::format("add it, such as {}: {}", cited(key), example));
}

void Field::allow_keys(const Strings& keys) const {
  if (!is(JsonType::Object))
    throw wrong_type("an object");
  for (const JsonNode& child : node_->children)
    if (!contains(keys, child.key))
      throw member(child).key_fault("unknown key " + cited(child.key),
                                    "did you mean " + cited(nearest(to_lower(child.key), keys)) +
                                        "?",
                                    {"valid keys: " + join(keys, ", ")});
}

Error Field::fault(const std::string& cause, std::string fix, Strings evidence) const {
  return source_->fault(node_->offset, path_.empty() ? cause : path_ + ": " + cause, std::move(fix),
                        std::move(evidence));
}

Error Field::key_fault(const std::string& cause, std::string fix, Strings evidence) const {
  return source_->fault(node_->key_offset, path_ + ": " + cause, std::move(fix),
                        std::move(evidence));
}

Error Field::wrong_type(std::string_view expected) const {
  return fault(fmt::format("expected {}, found {}", expected, describe_node(*node_)),
               fmt::format("write {} here", expected));
}

std::string read_target_name(const Field& field) {
  const std::string& name = field.nonempty_string();
  if (name.starts_with('-'))
    throw field.fault("the target " + cited(name) + R"( begins with "-")",
                      "name a CMake target: the build tool would take this for an option");
  return name;
}

std::size_t choose_name(std::string_view name, const Strings& names, std::string_view what) {
  const std::string lower = to_lower(name);
  const auto found = std::ranges::find(names, lower);
  if (found == names.end())
    throw bad_input(fmt::format("unknown {} {}", what, cited(name)),
                    "did you mean " + cited(nearest(lower, names)) + "?",
                    {"valid values: " + join(names, ", ")});
  return static_cast<std::size_t>(found - names.begin());
}

} // namespace pgo_build
