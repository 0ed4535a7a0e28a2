// After a new checkout every source has a new date, so a build tool asks for every output again.
// pgo-build vouches for those whose inputs have their old contents, and pgo-build-cc keeps them.
#pragma once

#include "pgo_build/journal/journal.hpp"

#include <map>

namespace pgo_build {

/// Names the folder of one build's vouchers. So no other build trusts those that a kill leaves.
inline constexpr const char* vouchers_variable = "PGO_BUILD_CC_VOUCHERS";

struct Vouchers {
  const Journal& journal;
  fs::path folder; ///< Empty if there are none.

  /// `in_tree` has the hash of each input that the build may yet write.
  void vouch_for(const fs::path& output, const std::map<fs::path, std::string>& in_tree) const;
  /// True if the output has a voucher, and those inputs still have those hashes.
  [[nodiscard]] bool cover(const fs::path& output) const;
};

} // namespace pgo_build
