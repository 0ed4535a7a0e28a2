// What is wrong with a script, and where.
#pragma once

#include <stdexcept>
#include <string>

namespace pebble {

class ScriptError : public std::runtime_error {
public:
  ScriptError(int line, const std::string& message) : std::runtime_error(message), line(line) {}

  int line;
};

} // namespace pebble
