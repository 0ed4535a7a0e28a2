// clang's configuration files (*.cfg), which add flags that no command line shows.
#pragma once

#include "pgo_build/parse_cache/compile.hpp"

namespace pgo_build {

struct Configuration {
  Strings files; ///< Those given, and those that they include with @FILE.
  Strings words;
};

/// Throws if a file cannot be read.
Configuration read_configuration(const Strings& files);

/// True if each flag in the files is for the linker, or may go to both halves unseen.
bool configuration_suits_halves(const Strings& files, const Compile& compile);

/// Changes when one of `files` does, or a configuration file comes or goes in one of `folders`.
std::string configuration_state(const Strings& files, const Strings& folders);

} // namespace pgo_build
