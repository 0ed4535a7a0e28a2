// Finds processes that outlived their parent, by a mark that they inherit in the environment.
// Unlike a process group, the mark survives setsid() and the death of pgo-build itself.
#pragma once

#include "pgo_build/support/process.hpp"

namespace pgo_build {

inline constexpr const char* owner_variable = "PGO_BUILD_OWNER";

/// Gives the processes whose mark starts with `mark` `patience` to end by themselves, then sends
/// SIGTERM, then SIGKILL. Returns the names of those that had to be ended.
Strings end_descendants(const std::string& mark, Seconds patience);
/// The same for a process group, whose members may have cleared or overwritten their environment.
Strings end_group(int group, Seconds patience);

/// The CPU seconds of a process's children, and of theirs.
struct ChildrenTime {
  double ended = 0; ///< Of the children that it has waited for.
  double running = 0;
};
ChildrenTime children_time(int pid);

} // namespace pgo_build
