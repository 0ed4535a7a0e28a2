// A build tree's compile_commands.json.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct CompileEntry {
  fs::path directory;
  fs::path source;
  Strings args;
};

/// The entries whose source's path holds `part`. The others are never kept in memory.
std::vector<CompileEntry> read_compile_commands(const fs::path& build, const std::string& part);

} // namespace pgo_build
