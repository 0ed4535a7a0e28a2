// Which functions BOLT needs to count. Its time and memory grow with the code that it instruments,
// and about half of a compiler's never runs.
#pragma once

#include "pgo_build/profile/profile.hpp"

#include <unordered_set>

namespace pgo_build {

class BoltSelection {
public:
  /// `counters` is the PGO profile of a training that does all that BOLT's will do.
  BoltSelection(const fs::path& counters, const ProfileTools& tools);

  /// A line for each name that BOLT may have for a function of `file`, unless the profile shows
  /// that it never ran.
  [[nodiscard]] std::string list_for(const fs::path& file) const;

private:
  std::unordered_set<std::uint64_t> never_ran_;
};

} // namespace pgo_build
