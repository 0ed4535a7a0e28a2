// What a parse read and what it looked for, so that a later compile can tell it would get the same.
#pragma once

#include "pgo_build/parse_cache/diagnostics.hpp"

#include <chrono>

namespace pgo_build {

struct ParseInputs {
  Strings files;             ///< Every file read, in the depfile's order.
  Strings hashes;            ///< Of their contents.
  Strings search_folders;    ///< Each ends in a slash, but for the current folder, which is empty.
  Strings tested_names;      ///< Looked for in every search folder.
  Strings tested_paths;      ///< Tried before the search folders.
  Strings shadowing_headers; ///< Files that were there to be found by those lookups.
  std::string gcc_folder;    ///< Holds the GCC installations, of which clang takes the newest.
  std::string gcc_versions;
  Strings config_files;
  Strings config_folders;
  std::string config_state;
  bool opaque = false; ///< Some lookups are unknown, so the preprocessor must confirm `files`.
};

/// Empty if a file cannot be read, or changed after the parse `started`.
std::optional<ParseInputs> record_inputs(Strings files, const Strings& forced_includes,
                                         const VerboseOutput& verbose,
                                         std::chrono::system_clock::time_point started);

/// True if every file has the same contents, and no lookup would now find another.
bool inputs_unchanged(const ParseInputs& inputs);

/// By ctime, which no program can set back.
bool unchanged_since(const std::string& file, std::chrono::system_clock::time_point moment);

} // namespace pgo_build
