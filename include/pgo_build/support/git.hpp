// What git says about a folder.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// What git prints, without the last newline; empty if it fails or is not installed.
std::string ask_git(const fs::path& folder, const Strings& args);

/// The commit, with "-dirty" if tracked files differ from it; empty outside a git checkout.
std::string git_revision(const fs::path& folder);

} // namespace pgo_build
