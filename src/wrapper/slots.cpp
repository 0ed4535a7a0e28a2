#include "pgo_build/wrapper/slots.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace pgo_build {

Descriptor take_slot(unsigned count, const fs::path& folder) {
  // The waiting is spread over the locks.
  const auto first = static_cast<unsigned>(::getpid());
  for (unsigned tried = 1; tried <= count; ++tried) {
    Descriptor file(folder / (std::to_string((first + tried) % count) + ".lock"), O_RDWR | O_CREAT);
    if (::flock(file.get(), tried == count ? LOCK_EX : LOCK_EX | LOCK_NB) == 0)
      return file;
  }
  return {};
}

} // namespace pgo_build
