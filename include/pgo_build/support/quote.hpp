// Keeps text as text on its way through a shell.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

/// One word for /bin/sh, quoted only if it needs to be.
std::string shell_quote(std::string_view word);
std::string shell_join(const Strings& words);

/// The words of a line under the shell's rules for blanks, quotes and backslashes. Expands nothing.
Strings shell_split(std::string_view line);

} // namespace pgo_build
