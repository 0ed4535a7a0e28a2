// One value of a pipeline file, read as the type that its key asks for or refused with its place.
#pragma once

#include "pgo_build/pipeline/located_json.hpp"
#include "pgo_build/pipeline/pipeline.hpp"

namespace pgo_build {

class Field;
/// Reads a string and checks it.
using TextReader = std::string (*)(const Field&);

class Field {
public:
  Field(const JsonSource& source, const JsonNode& node, std::string path = "")
      : source_(&source), node_(&node), path_(std::move(path)) {}

  [[nodiscard]] bool is(JsonType type) const { return node_->type == type; }
  [[nodiscard]] bool is_zero() const { return is(JsonType::Number) && node_->number == 0; }
  [[nodiscard]] const std::string& key() const { return node_->key; }
  [[nodiscard]] std::size_t size() const { return node_->children.size(); }
  [[nodiscard]] std::string place() const { return source_->place(node_->offset); }

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] const std::string& nonempty_string() const;
  /// Above 0 and at most `most`.
  [[nodiscard]] double positive_number(std::uint64_t most) const;
  [[nodiscard]] std::uint64_t positive_integer(std::uint64_t most) const;
  /// The position of this string among `names`.
  [[nodiscard]] std::size_t choice(const Strings& names) const;
  [[nodiscard]] Strings strings(TextReader read) const;
  [[nodiscard]] Strings nonempty_strings(TextReader read) const;
  [[nodiscard]] Definitions definitions(TextReader read,
                                        ProjectKind kind = ProjectKind::Cmake) const;

  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<Field> members() const;
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  /// `example` is a value to show when the key is missing.
  [[nodiscard]] Field require(std::string_view key, std::string_view example) const;
  /// Refuses an object that has any other key.
  void allow_keys(const Strings& keys) const;

  [[nodiscard]] Error fault(const std::string& cause, std::string fix, Strings evidence = {}) const;
  /// Points at the key instead of the value.
  [[nodiscard]] Error key_fault(const std::string& cause, std::string fix,
                                Strings evidence = {}) const;
  [[nodiscard]] Error wrong_type(std::string_view expected) const;

  /// Calls `check` on this string, and adds the place to the Error that it throws.
  template <typename Check> auto checked(Check check) const {
    const std::string& text = string();
    try {
      return check(text);
    } catch (const Error& error) {
      throw fault(error.what(), error.fix, error.evidence);
    }
  }

private:
  [[nodiscard]] Field member(const JsonNode& child) const;
  [[nodiscard]] std::string definition_value(TextReader read, ProjectKind kind) const;

  const JsonSource* source_;
  const JsonNode* node_;
  std::string path_;
};

/// A TextReader for the name of a build target.
std::string read_target_name(const Field& field);

/// The position of `name` among `names`, in any letter case. Another name is bad input.
std::size_t choose_name(std::string_view name, const Strings& names, std::string_view what);

} // namespace pgo_build
