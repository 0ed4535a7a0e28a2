// What git says about a folder.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// The commit, with "-dirty" if tracked files differ from it; empty outside a git checkout.
std::string git_revision(const fs::path& folder);

} // namespace pgo_build
