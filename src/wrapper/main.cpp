// The entry point of pgo-build-cc.
#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/wrapper/jobs.hpp"
#include "pgo_build/wrapper/remote.hpp"
#include "pgo_build/wrapper/thinlto.hpp"

int main(int argc, char** argv) {
  using namespace pgo_build;
  return reporting_errors([&] {
    const Strings words{argv, argv + argc};
    if (words.size() == 3 && words[1] == "--job")
      return serve_job(words[2]);
    if (words.size() == 3 && words[1] == "--thinlto")
      return distribute_thinlto(words[2]);
    return run_jobs(read_call(words));
  });
}
