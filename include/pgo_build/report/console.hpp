// Progress and diagnostics on standard error.
#pragma once

#include "pgo_build/engine/events.hpp"

#include <memory>

namespace pgo_build {

enum class Verbosity : std::uint8_t {
  Quiet,   ///< Warnings and errors.
  Normal,  ///< Steps and their progress too.
  Verbose, ///< Commands and their output too.
};

/// On a terminal, one line is redrawn with the step, its counter and the time left. Elsewhere it
/// writes plain lines, and progress only now and then. It prints a finished step's warnings, but
/// leaves errors to the caller.
class Console : public Observer {
public:
  virtual void note(std::string_view text) = 0;
  virtual void warning(std::string_view text) = 0;
  virtual void error(const Error& error) = 0;
};

std::unique_ptr<Console> make_console(Verbosity verbosity);

} // namespace pgo_build
