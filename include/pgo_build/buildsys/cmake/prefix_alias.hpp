// Keeps an install(CODE) that ignores DESTDIR out of final/, or of a live installation. The install
// scripts get another name for the prefix: a link that leads to the staged files, with or without
// DESTDIR in front.
#pragma once

#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/plan/variant.hpp"

namespace pgo_build {

struct PrefixAlias {
  fs::path configured; ///< The real prefix.
  fs::path destdir;
  fs::path folder;   ///< Its own.
  Paths read_places; ///< What the scripts read or run. A prefix that holds one stays in their text.

  /// Makes the link, and returns a stand-in that uses it for each cmake_install.cmake.
  [[nodiscard]] Swaps set_up(const Paths& scripts, const OutFolder& out) const;
  /// Puts the real prefix into the links and the text files that the scripts made.
  void take_down(const OutFolder& out) const;

private:
  [[nodiscard]] std::string redirect(std::string_view line, const OutFolder& out) const;
  [[nodiscard]] fs::path alias() const { return folder / "prefix"; }
  [[nodiscard]] fs::path staged() const { return destdir / configured.relative_path(); }
};

} // namespace pgo_build
