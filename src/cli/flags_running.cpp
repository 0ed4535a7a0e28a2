// The flags that say how a run goes.
#include "pgo_build/cli/flags.hpp"

namespace pgo_build {

void add_running_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "Running";
  flags.add("-j,--jobs", "N", "Bounds builds, LTO and BOLT; default: the cores",
            [&request](const std::string& value) {
              const std::uint64_t jobs = parse_unsigned(value).value_or(0);
              if (jobs == 0 || jobs > 100000)
                throw bad_input("-j cannot be \"" + value + "\"",
                                "give a whole number from 1 to 100000");
              request.jobs = static_cast<unsigned>(jobs);
              request.jobs_given = true;
            });
  flags.number("--time-limit", "SECONDS", "Stop in time, with exit 75; the same command continues",
               [&given](double seconds) { given.time_limit = seconds; });
  flags.flag("--low-disk", given.low_disk, true, "Delete each tree once nothing needs it");
  flags.value("--until", "STEP", given.until, "Stop after this step");
  flags.list("--rerun", "STEP", given.rerun, "Run this step even if it is current");
  flags.flag("--fresh", given.fresh, true, "Start over");
  flags.flag("--dry-run", request.dry_run, true, "Print the commands, and touch nothing");
  flags.flag("--graph", given.graph, true, "Print the steps as Graphviz DOT, and run nothing");
  flags.flag("-v,--verbose", given.verbosity, Verbosity::Verbose, "Show commands and their output");
  flags.flag("-q,--quiet", given.verbosity, Verbosity::Quiet, "Show only warnings and errors");
}

} // namespace pgo_build
