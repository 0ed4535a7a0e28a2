// The kinds of link-time optimization.
#pragma once

#include <cstdint>

namespace pgo_build {

/// `Project` leaves it to the project.
enum class LtoMode : std::uint8_t { Project, Thin, Full, Off };

inline bool does_lto(LtoMode mode) { return mode == LtoMode::Thin || mode == LtoMode::Full; }

} // namespace pgo_build
