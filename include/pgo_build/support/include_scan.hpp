// Finds, without preprocessing, the lookups of a source text that its depfile does not reveal.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// It errs towards too much: comments and skipped blocks count too.
struct IncludeScan {
  Strings quoted;                ///< Names that are tried beside the file first.
  Strings tested;                ///< Names given to __has_include.
  bool computed_include = false; ///< #include MACRO.
  bool opaque = false; ///< __has_include(MACRO) or #embed: only the preprocessor can tell.
};

IncludeScan scan_includes(std::string_view text);

} // namespace pgo_build
