// The entry point of pgo-build-cc.
#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/launch.hpp"
#include "pgo_build/support/error.hpp"

int main(int argc, char** argv) {
  try {
    return pgo_build::launch_compile({argv + 1, argv + argc});
  } catch (const std::exception& exception) {
    const pgo_build::Error error = pgo_build::as_error(exception);
    pgo_build::print_errors("pgo-build-cc: error: " + error.render() + "\n");
    return static_cast<int>(error.code);
  }
}
