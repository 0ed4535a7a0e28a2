// The dynamic symbols of an ELF file, which even a stripped one has.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// Streams the names that the file defines for other files to use.
void for_each_exported_symbol(const fs::path& file, const LineSink& sink);
/// And those that it takes from others.
void for_each_imported_symbol(const fs::path& file, const LineSink& sink);

} // namespace pgo_build
