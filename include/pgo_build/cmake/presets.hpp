// Configure presets of CMakePresets.json and CMakeUserPresets.json, as CMake resolves them.
#pragma once

#include "pgo_build/cmake/invocation.hpp"

namespace pgo_build {

struct Preset {
  CacheValues variables; ///< A key is NAME or NAME:TYPE.
  Environment environment;
};

/// Those that a user may choose. Empty too if CMake cannot read them.
Strings preset_names(const fs::path& source);

/// With its inheritance, includes and macros resolved. Configures nothing.
Preset read_preset(const fs::path& source, const std::string& name);

} // namespace pgo_build
