// SIGINT, SIGTERM and SIGHUP as a request to stop, which running work polls for.
#pragma once

#include <stdexcept>

namespace pgo_build {

/// Thrown once the children of the work in hand are gone.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

void catch_interrupts();
/// Makes SIGALRM such a request too, and sends it after this time.
void interrupt_after(double seconds);
/// The first signal that was caught, or 0.
int interrupt_signal();
void throw_if_interrupted();

} // namespace pgo_build
