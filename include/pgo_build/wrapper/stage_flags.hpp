// Which of a stage's flags one command gets.
#pragma once

#include "pgo_build/journal/settings.hpp"
#include "pgo_build/wrapper/call.hpp"

namespace pgo_build {

struct LinkFlags {
  Strings first; ///< They go in front of the objects and libraries.
  Strings last;
};

class StageFlags {
public:
  explicit StageFlags(const WrapperCall& call);

  /// `source` is absolute, if it is known.
  [[nodiscard]] Strings for_compile(const fs::path& source = {}) const;
  /// `own` is the project's command, with its response files expanded.
  [[nodiscard]] LinkFlags for_link(const Strings& own, const std::string& target) const;

  [[nodiscard]] const WrapperSettings& settings() const { return settings_; }
  /// The tree holds a copy of the source, and every build in it starts from nothing.
  [[nodiscard]] bool builds_afresh() const { return settings_.has("compiler"); }

private:
  void suit_gfortran(LinkFlags& flags) const;
  void use_32_bit_runtime(Strings& flags) const;

  const WrapperCall& call_;
  WrapperSettings settings_;
};

} // namespace pgo_build
