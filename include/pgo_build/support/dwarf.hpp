// The form of an ELF file's debug info.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct DwarfInfo {
  bool compressed = false; ///< If so, `wide`, `split` and `version` are unknown.
  bool wide = false;       ///< 64-bit DWARF.
  bool split = false;      ///< Most of it is in .dwo files.
  unsigned version = 0;    ///< The highest of any unit; 0 if there is none.
  std::string link;        ///< The separate debug file that .gnu_debuglink names.
};

/// For a little-endian file.
DwarfInfo read_dwarf(const fs::path& file);

} // namespace pgo_build
