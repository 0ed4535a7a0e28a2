// Which of a stage's flags one command gets.
#pragma once

#include "pgo_build/wrapper/call.hpp"

#include <map>

namespace pgo_build {

struct LinkFlags {
  Strings first; ///< They go in front of the objects and libraries.
  Strings last;
};

/// Reads the settings that caches/stage-flags.cmake writes into the tree, and describes.
class StageFlags {
public:
  explicit StageFlags(const WrapperCall& call);

  [[nodiscard]] Strings for_compile() const;
  /// `own` is the project's command, with its response files expanded.
  [[nodiscard]] LinkFlags for_link(const Strings& own) const;
  /// True if the linker takes --dependency-file.
  [[nodiscard]] bool lists_link_inputs() const { return !words("lists_link_inputs").empty(); }

private:
  [[nodiscard]] Strings words(const std::string& name) const;
  [[nodiscard]] Strings of_target(const std::string& name) const;
  void suit_gfortran(LinkFlags& flags) const;
  void use_32_bit_runtime(Strings& flags) const;

  const WrapperCall& call_;
  std::map<std::string, std::string> settings_;
};

} // namespace pgo_build
