// Turns a script into a program.
#pragma once

#include "syntax.hpp"

#include <string_view>

namespace pebble {

/// Throws ScriptError for bad syntax, an unknown name or a wrong number of arguments.
Program parse(std::string_view script);

} // namespace pebble
