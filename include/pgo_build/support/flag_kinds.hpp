// What a word of a compiler's command line is for. These go by the form that the names of clang and
// GCC share, so a new kind of profile needs no entry here.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

inline std::string_view name_of_flag(std::string_view word) {
  return word.substr(0, word.find('='));
}

/// It makes a profile, reads one, or says how: -fprofile-update=atomic, -fcs-profile-generate.
inline bool is_profile_flag(std::string_view word) {
  return word.starts_with("-f") && !word.starts_with("-fno-") &&
         contains(name_of_flag(word), "profile-");
}

inline bool adds_counters(std::string_view word) {
  return is_profile_flag(word) && name_of_flag(word).ends_with("-generate");
}

/// Also true for an option of LLVM's that follows -mllvm, such as -use-ctx-profile=FILE.
inline bool reads_a_profile(std::string_view word) {
  const std::string_view name = name_of_flag(word);
  return (is_profile_flag(word) && name.ends_with("-use")) ||
         (name.starts_with("-use-") && name.ends_with("-profile"));
}

/// What it means depends on the machine that compiles: -march=native.
inline bool names_this_processor(std::string_view word) { return word.ends_with("=native"); }

} // namespace pgo_build
