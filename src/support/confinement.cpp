#include "pgo_build/support/confinement.hpp"

#include "pgo_build/support/error.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace pgo_build {
namespace {

long landlock_version() {
  return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

std::uint64_t rights_to_write() {
  constexpr std::uint64_t refer = 1 << 13;    // Of version 2.
  constexpr std::uint64_t truncate = 1 << 14; // Of version 3.
  return LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
         LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
         LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
         LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
         LANDLOCK_ACCESS_FS_MAKE_SYM | refer | (landlock_version() >= 3 ? truncate : 0);
}

} // namespace

// Version 1 forbids every rename into another folder.
bool can_confine() { return landlock_version() >= 2; }

Confinement::Confinement(const Paths& writable) {
  if (writable.empty() || !can_confine())
    return;
  const landlock_ruleset_attr handled{.handled_access_fs = rights_to_write()};
  rules_ = Descriptor(
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  for (const fs::path& folder : writable) {
    const Descriptor opened(folder, O_PATH);
    const landlock_path_beneath_attr rule{handled.handled_access_fs, opened.get()};
    if (::syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
      throw system_failure("cannot confine a command to " + folder.string());
  }
}

bool Confinement::enter() const {
  return rules_.get() < 0 || (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                              ::syscall(SYS_landlock_restrict_self, rules_.get(), 0) == 0);
}

} // namespace pgo_build
