// Reading and spelling the values of CMake variables.
#pragma once

#include "pgo_build/cmake/invocation.hpp"

namespace pgo_build {

/// What `if(VALUE)` makes of a value.
bool cmake_truth(std::string_view value);

/// Words as the text after "SHELL:" in a compile or link option, which CMake keeps whole and in
/// order. caches/stage-flags.cmake escapes what is left, ">" and ";".
std::string cmake_option_words(const Strings& words);

/// Refuses, by the character's name, a folder that CMake's generated build files cannot hold.
void require_cmake_path(const fs::path& folder, const std::string& role, Generator generator,
                        std::string_view also_refused = "");

/// An entry of a build tree's CMakeCache.txt; empty if there is none.
std::string cached_value(const fs::path& build, const std::string& name);

/// The words of the variable PGO_BUILD_<name> of caches/stage-flags.cmake, in a configured tree.
Strings stage_words_in(const fs::path& build, const std::string& name);

/// Evaluates a file for `cmake -C`, without configuring anything.
InitialCache read_initial_cache(const fs::path& file, const fs::path& source);

} // namespace pgo_build
