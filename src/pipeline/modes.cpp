// Modes to and from their names.
#include "pgo_build/pipeline/field.hpp"

namespace pgo_build {

LtoMode parse_lto_mode(std::string_view name) {
  return static_cast<LtoMode>(choose_name(name, lto_mode_names(), "LTO mode"));
}

BoltMode parse_bolt_mode(std::string_view name) {
  return static_cast<BoltMode>(choose_name(name, bolt_mode_names(), "BOLT mode"));
}

std::string to_string(LtoMode mode) { return lto_mode_names().at(static_cast<std::size_t>(mode)); }

std::string to_string(BoltMode mode) {
  return bolt_mode_names().at(static_cast<std::size_t>(mode));
}

} // namespace pgo_build
