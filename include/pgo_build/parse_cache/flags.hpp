// The allowlist: which half of a compile each flag belongs to.
#pragma once

#include "pgo_build/support/text.hpp"

#include <span>

namespace pgo_build {

enum class FlagRole : std::uint8_t {
  Shared,     ///< Goes to both halves, and into the key.
  SearchPath, ///< Names a file or folder for the preprocessor, perhaps in the build folder.
  Stage,      ///< Differs between stages, and only the second half reads it.
  Lto,
  Output, ///< Says what to write, and where.
  Source,
  Language,
  Unknown ///< Not known to be safe.
};

struct Flag {
  FlagRole role = FlagRole::Unknown;
  Strings words;     ///< As written.
  std::string name;  ///< For a flag with a value, such as "-I"; else the first word.
  std::string value; ///< Joined to the name, or the last word.
};

/// The name of the flag with which pgo-build asks for code that is only used in tests.
inline constexpr const char* unoptimized_flag = "-Xclang -O0";

/// The flag that starts `words`, which is not empty.
Flag read_flag(std::span<const std::string> words);

} // namespace pgo_build
