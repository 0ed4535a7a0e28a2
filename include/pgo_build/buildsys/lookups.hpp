// Files that no depfile lists, but that a compiler or a linker would find if it ran again.
#pragma once

#include "pgo_build/buildsys/observations.hpp"

namespace pgo_build {

/// The headers that a source tests with __has_include, divided by blanks. A source that uses the
/// date or the time also has a name for $SOURCE_DATE_EPOCH.
std::string tested_names(const fs::path& source);

/// A hash for each file that another may shadow.
using ShadowingFiles = std::map<std::string, std::string>;

/// Those are the other files in the searched folders that go by its name, as a header or
/// as a library, or by a name that it tests. Reads the kinds "file", "tests" and "folder", and
/// leaves out the files that appeared after `since`.
ShadowingFiles find_shadowing_files(Observations& known, const FileHashes& hashes,
                                    std::int64_t since);

} // namespace pgo_build
