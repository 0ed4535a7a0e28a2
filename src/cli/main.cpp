#include "pgo_build/cli/commands.hpp"
#include "pgo_build/support/interrupt.hpp"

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
  catch_interrupts();
  try {
    return std::visit(Dispatch(), parse_arguments(words));
  } catch (const Interrupted&) {
    return 128 + interrupt_signal();
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    make_console(Verbosity::Quiet)->error(error);
    return static_cast<int>(error.code);
  }
}

} // namespace
} // namespace pgo_build

int main(int argc, char** argv) { return pgo_build::run({argv + 1, argv + argc}); }
