#include "pgo_build/buildsys/observations.hpp"

#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <unistd.h>

namespace pgo_build {

bool is_incidental_variable(std::string_view name) {
  static const Strings names{"_",         "COLUMNS", "DISPLAY", "LANG",  "LC_ALL", "LINES",
                             "MAKEFLAGS", "OLDPWD",  "PWD",     "SHLVL", "STY",    "WINDOWID"};
  static const Strings starts{"SSH_", "TERM", "TMUX", "XDG_SESSION_"};
  return contains(names, name) ||
         std::ranges::any_of(starts, [&](const auto& start) { return name.starts_with(start); });
}

std::string hash_environment(std::string_view start) {
  Strings settings;
  for (char* const* entry = environ; *entry != nullptr; ++entry)
    if (const std::string_view setting = *entry;
        setting.starts_with(start) && !is_incidental_variable(setting.substr(0, setting.find('='))))
      settings.emplace_back(setting);
  std::ranges::sort(settings);
  return hash_text(join(settings, "\n"));
}

} // namespace pgo_build
