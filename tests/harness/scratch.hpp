// What every test needs: a folder of its own, the checkout, and the real tools.
#pragma once

#include "pgo_build/support/runner.hpp"

namespace pgo_build::test {

class Scratch : public TemporaryFolder {
public:
  fs::path operator/(const fs::path& name) const { return path() / name; }
  /// Writes a file below this folder, and returns its path.
  fs::path write(const fs::path& name, std::string_view contents) const;
};

/// A file of this checkout.
fs::path checkout_path(const fs::path& name);
/// A program that this build made, such as "pgo-build"; or the one in $PGO_BUILD_TEST_BIN.
fs::path built_program(const std::string& name);
/// A program of an installed LLVM. Throws if it is missing, which fails the test.
fs::path llvm_tool(int version, const std::string& name);

/// The standard output of a command. Throws unless it succeeds.
std::string output_of(const Command& command);

/// What git prints in `folder`. It has a name to commit under, whatever the user's settings are.
std::string git(const fs::path& folder, const Strings& args);
/// Commits all that the folder holds, to the branch main of a repository that it makes if need be.
void commit_all(const fs::path& folder);

} // namespace pgo_build::test
