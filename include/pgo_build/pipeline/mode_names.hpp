// The names of the modes, each list in the order of its enumeration.
#pragma once

#include "pgo_build/support/text.hpp"

namespace pgo_build {

inline Strings pgo_mode_names() { return {"ir", "cs", "sample", "contextual", "none"}; }
inline Strings lto_mode_names() { return {"project", "thin", "full", "off"}; }
inline Strings bolt_mode_names() { return {"off", "instrument", "perf", "lbr", "auto"}; }

} // namespace pgo_build
