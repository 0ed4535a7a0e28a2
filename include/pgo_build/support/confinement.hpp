// Keeps a process from writing outside some folders, by Linux's Landlock.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

/// False before Linux 5.19, and where Landlock is turned off or filtered out.
bool can_confine();

class Confinement {
public:
  /// With no folders, or where the kernel cannot, it forbids nothing.
  explicit Confinement(const Paths& writable);

  /// Holds for this process and its children. It makes only system calls, as after a fork.
  [[nodiscard]] bool enter() const;

private:
  Descriptor rules_;
};

} // namespace pgo_build
