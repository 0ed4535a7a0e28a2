// The oldest version of each tool that pgo-build works with.
#pragma once

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// The first number with a dot that the program prints for --version; empty if there is none.
std::string printed_version(const fs::path& program);

/// For a name such as "cmake" or "llvm-bolt"; empty if any version will do.
std::string least_version(const std::string& tool);
/// An unknown version is not too old.
bool is_too_old(const std::string& tool, const std::string& version);
Error too_old(const std::string& tool, const std::string& version, const fs::path& program);

} // namespace pgo_build
