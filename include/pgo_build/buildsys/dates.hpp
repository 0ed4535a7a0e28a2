// The dates of files, which build tools go by.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// A file's mtime in nanoseconds; 0 if it does not exist.
std::int64_t date_of(const fs::path& file);
void set_date(const fs::path& file, std::int64_t date);

/// False for a file outside `tree`, and for one that a link only makes appear in it.
bool belongs_to_tree(const fs::path& file, const fs::path& tree);

} // namespace pgo_build
