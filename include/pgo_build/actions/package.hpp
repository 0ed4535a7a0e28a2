// Archives what is shipped, reproducibly, with a manifest and a checksum.
#pragma once

#include "pgo_build/actions/verify.hpp"

namespace pgo_build {

struct Package {
  Verify contents; ///< The prefix to archive, and how to verify it once unpacked.
  fs::path archive;
  Json manifest;
  fs::path source; ///< Its revision goes into the manifest.
};

std::unique_ptr<Action> make_action(Package settings);

/// The mode and options for `cmake -E tar`. An ending other than .tar.gz, .tar.xz or .tar.zst is
/// bad input.
Strings compression_args(const fs::path& archive);

} // namespace pgo_build
