// Runs a program.
#pragma once

#include "syntax.hpp"

/// True if the program ran to its end; otherwise `error` says why not.
/// It has C linkage and is never inlined, so that a contextual profile can name it as a root.
extern "C" [[gnu::noinline]] bool pebble_evaluate(const pebble::Program& program,
                                                  pebble::ScriptError& error);
