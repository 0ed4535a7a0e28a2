// The entry point of pgo-build-cc.
#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/wrapper/jobs.hpp"

int main(int argc, char** argv) {
  using namespace pgo_build;
  return reporting_errors([&] { return run_jobs(read_call({argv, argv + argc})); });
}
