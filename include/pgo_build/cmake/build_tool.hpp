// Ninja and make: their command lines, and the progress that they print.
#pragma once

#include "pgo_build/cmake/invocation.hpp"

namespace pgo_build {

struct BuildTool {
  Generator generator = Generator::Ninja;
  std::string jobs = "1";

  [[nodiscard]] std::string program() const {
    return generator == Generator::Ninja ? "ninja" : "make";
  }
  /// The file that a finished configure leaves in the tree.
  [[nodiscard]] std::string manifest() const {
    return generator == Generator::Ninja ? "build.ninja" : "Makefile";
  }
  [[nodiscard]] Command command(const fs::path& tree, const Strings& targets,
                                bool keep_going = false) const;
};

/// Empties those of make's variables that are set. Under an outer `make -i` or `make -n`, a build
/// or a configure's probe would otherwise succeed whatever its commands do.
Environment without_make_flags();

struct BuildProgress {
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

/// Reads "[12/345] ..." and "[ 12%] ...".
std::optional<BuildProgress> parse_progress(std::string_view line);

} // namespace pgo_build
