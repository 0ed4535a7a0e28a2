#include "pgo_build/support/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <unistd.h>

namespace pgo_build {
namespace {

std::atomic<int> caught_signal{0};

void remember_signal(int number) {
  int none = 0;
  caught_signal.compare_exchange_strong(none, number);
}

} // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = remember_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) // Under nohup, a lost terminal must not end the build.
    ::sigaction(SIGHUP, &action, nullptr);
  // A closed pipe is a failed write, and a broken file lease is of no interest.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGIO, SIG_IGN);
}

void interrupt_after(double seconds) {
  std::signal(SIGALRM, remember_signal);
  ::alarm(static_cast<unsigned>(std::max(1.0, seconds)));
}

int interrupt_signal() { return caught_signal; }

void throw_if_interrupted() {
  if (caught_signal != 0)
    throw Interrupted();
}

} // namespace pgo_build
