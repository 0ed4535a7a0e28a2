// Meson's cross files and native files, as far as they name a compiler.
#pragma once

#include "pgo_build/support/files.hpp"

#include <map>

namespace pgo_build {

/// It knows strings, lists, constants, and the operators + and /.
class MachineFiles {
public:
  /// Its entries replace those of earlier files.
  void read(const fs::path& file);

  /// An entry of any section, as a list; empty if there is none.
  [[nodiscard]] Strings operator[](const std::string& name) const;

private:
  struct Value {
    Strings items;
    bool is_list = false;
  };

  /// Each takes what it has read from the start of `text`.
  Value read_expression(std::string_view& text) const;
  Value read_operand(std::string_view& text) const;

  std::map<std::string, Value> values_;
};

} // namespace pgo_build
