// The text that llvm-profdata prints for an instrumentation profile, a function at a time.
#pragma once

#include "pgo_build/profile/kind.hpp"

namespace pgo_build {

struct InstrumentationRecord {
  std::string name;
  Strings lines; ///< From the hash to the next function.

  [[nodiscard]] FunctionCounts counts(bool ir_level) const;
  /// Gives the function and its call targets the new paths of their source files.
  void rename_files(const std::map<std::string, std::string>& new_paths);
  /// The tool leaves values of equal count in the order in which it happened to meet them.
  void sort_values();
  [[nodiscard]] std::string to_text() const;
};

/// Relies on the comments that the tool prints: it is not for text that a person wrote.
class InstrumentationTextReader {
public:
  LineSink on_header = [](std::string_view) {};
  std::function<void(InstrumentationRecord&)> on_record;

  void add_line(std::string_view line);
  void finish();

  /// False if the tool would read other data back from this text than it printed it from.
  [[nodiscard]] bool lossless() const { return lossless_; }

private:
  InstrumentationRecord record_;
  bool in_header_ = true;
  bool lossless_ = true;
};

} // namespace pgo_build
