// What the flags that have a key do to the pipeline's document.
#pragma once

#include "pgo_build/cli/arguments.hpp"

namespace pgo_build {

/// Sets "kind" by the flag, or else by the document's settings or the files in `source`. It comes
/// first, since other flags go by it.
void choose_kind(const BuildArguments& given, const fs::path& source, Document& document);
/// The key of the settings that -D changes.
std::string settings_key_in(const Keys& keys);

void apply_flags(const BuildArguments& given, Document& document);

/// The words of a flag's command, which may be one path with blanks in it.
Strings command_words(const std::string& line);
/// A path becomes absolute. A name stays one, to be looked for on PATH.
std::string program_from_here(const std::string& program);
/// Adds `item` to the list, or makes the list.
void add_new_item(Keys& list, const std::string& item);

} // namespace pgo_build
