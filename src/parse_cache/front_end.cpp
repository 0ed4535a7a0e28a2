#include "pgo_build/parse_cache/front_end.hpp"

#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/config_files.hpp"
#include "pgo_build/parse_cache/depfile.hpp"
#include "pgo_build/parse_cache/varying_macros.hpp"

namespace pgo_build {

FrontEndRun run_front_end(const Compile& compile, const Strings& args, const Strings& mode) {
  const MemoryFile poison(poison_header());
  const MemoryFile depfile;
  const MemoryFile output;
  Strings command{compile.compiler, "-include", poison.path()};
  append(command, args);
  append(command, mode);
  append(command,
         {"-o", "-", "-v", "-fno-crash-diagnostics", "-MD", "-MT", "out", "-MF", depfile.path()});
  const ChildResult child = run_child(command, &output);
  auto verbose = separate_verbose(child.errors);
  const bool poisoned = child.wait_status != 0 && reports_poison(child.errors);
  if (!verbose || (child.wait_status != 0 && !poisoned))
    return {.obstacle = "parse-failed"};

  FrontEndRun run{.files = read_depfile(depfile.contents()), .verbose = std::move(*verbose)};
  std::erase(run.files, poison.path());
  if (poisoned)
    run.obstacle = "varying-macro";
  else if (!configuration_suits_halves(run.verbose.config_files, compile))
    run.obstacle = "config-file";
  else
    run.output = output.contents();
  return run;
}

Strings bitcode_mode() {
  // Without the order of use lists, the optimizer would make other choices than it does directly.
  return {"-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists", "-emit-llvm", "-c"};
}

} // namespace pgo_build
