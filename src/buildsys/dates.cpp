#include "pgo_build/buildsys/dates.hpp"

#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/error.hpp"

#include <array>
#include <fcntl.h>

namespace pgo_build {

std::int64_t date_of(const fs::path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? nanoseconds(status.st_mtim) : 0;
}

void set_date(const fs::path& file, std::int64_t date) {
  constexpr std::int64_t second = 1'000'000'000;
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {date / second, date % second}}};
  if (::utimensat(AT_FDCWD, file.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0)
    throw system_failure("cannot set the date of " + file.string());
}

bool belongs_to_tree(const fs::path& file, const fs::path& tree) {
  return is_within(file, tree) && is_plain_file(file) && fs::hard_link_count(file) == 1 &&
         is_within(real_path(file), real_path(tree));
}

} // namespace pgo_build
