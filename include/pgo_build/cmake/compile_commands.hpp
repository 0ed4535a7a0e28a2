// A build tree's compile_commands.json.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct CompileEntry {
  fs::path directory;
  fs::path source;
  Strings args;
};

/// The folder of the scripts that --external-projects gives to the builds that a build starts.
inline fs::path external_compilers(const fs::path& build) { return build / "pgo-build-compilers"; }

/// Visits each compile that went through those scripts. Its `args` hold "-o" and the object; that
/// and `source` may be relative to `directory`.
void for_each_external_compile(const fs::path& build,
                               const std::function<void(CompileEntry)>& visit);

/// The entries whose source's path holds `part`, external compiles included. The others are never
/// kept in memory.
std::vector<CompileEntry> read_compile_commands(const fs::path& build, const std::string& part);

} // namespace pgo_build
