// A compiler's command line, understood.
#pragma once

#include "pgo_build/parse_cache/flags.hpp"

namespace pgo_build {

enum class ProfileUse : std::uint8_t { None, Ir, FrontEnd, Unreadable };

struct Compile {
  std::string compiler;
  Strings args;            ///< As given.
  std::vector<Flag> flags; ///< With response files expanded.
  std::string source;
  std::string object;
  std::string depfile; ///< Empty unless one is asked for.
  std::string lto;     ///< "thin", "full" or empty.
  std::string profile; ///< The file that -fprofile-use or -fprofile-instr-use means.
  ProfileUse profile_use = ProfileUse::None;
  bool profile_is_context_sensitive = false;
  std::string precompiled_header; ///< The one that -include-pch loads.
  bool precompiles = false;       ///< The object is a precompiled header.

  /// The last flag whose name starts with `prefix`; null if there is none.
  [[nodiscard]] const Flag* last(std::string_view prefix) const;
  /// Whether it places the counters of -fprofile-generate.
  [[nodiscard]] bool instruments() const;
  /// The words of the flags that have one of these roles, in order.
  [[nodiscard]] Strings words(std::initializer_list<FlagRole> roles) const;
  /// The compiler and its arguments.
  [[nodiscard]] Strings command() const;
};

Strings with_response_files_expanded(const Strings& words);

/// `command` is the compiler and its arguments. Reads response files and the profile's header.
Compile read_compile(const Strings& command);

/// Why the compile cannot be done in two halves, as one word; empty if it can.
std::string obstacle_to_halves(const Compile& compile);

/// The part of that answer which holds for any language.
std::string obstacle_in_flags(const Compile& compile);

/// The words of a response file, by clang's rules. Unlike a shell's, a backslash always escapes.
Strings split_response_file(std::string_view text);

} // namespace pgo_build
