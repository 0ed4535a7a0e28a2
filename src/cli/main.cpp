#include "pgo_build/cli/commands.hpp"
#include "pgo_build/support/interrupt.hpp"

#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <iostream>

namespace pgo_build {
namespace {

struct Dispatch {
  int operator()(const TextToPrint& given) const {
    std::cout << given.text;
    return 0;
  }
  int operator()(const auto& given) const { return run_command(given); }
};

int run(const Strings& words) {
  // A file that took the number of a closed standard stream would get that stream's text.
  for (int stream = 0; stream < 3; ++stream)
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", O_RDWR);
  catch_interrupts();
  try {
    const int code = std::visit(Dispatch(), parse_arguments(words));
    // A reader that has seen enough, such as `head`, is no failure.
    if ((!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) &&
        errno != EPIPE && code == 0)
      throw failure("cannot write to standard output",
                    "check where it leads, and the free space there");
    return code;
  } catch (const Interrupted&) {
    return exit_code_of_interrupt();
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    make_console(Verbosity::Quiet)->error(error);
    return static_cast<int>(error.code);
  }
}

} // namespace
} // namespace pgo_build

int main(int argc, char** argv) { return pgo_build::run({argv + 1, argv + argc}); }
