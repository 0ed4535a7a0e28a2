// Compressed tar archives whose bytes depend on nothing but the files in them.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// Throws unless the name ends as an archive's that can be written.
void check_archive_name(const fs::path& file);

/// Holds the files, links and empty folders below `root`, sorted, owned by root and dated `time`.
void write_archive(const fs::path& file, const fs::path& root, std::int64_t time);

/// For an archive that `write_archive` made.
void unpack_archive(const fs::path& file, const fs::path& folder);

/// The line that `sha256sum --check` reads in the file's folder.
std::string checksum_line(const fs::path& file);

} // namespace pgo_build
