// The flags of timing.
#include "pgo_build/cli/flags.hpp"

namespace pgo_build {

void add_measure_flags(FlagTable& flags, BuildArguments& given) {
  MeasureOptions& measure = given.request.measure;
  flags.group = "Measuring";
  flags.list("--benchmark", "CMD", given.benchmark, "A shell line to time in every variant");
  flags.flag("--measure", measure.times_training, true,
             "Without a benchmark, time the training workloads");
  flags.flag("--no-benchmark", measure.off, true, "Time nothing, not even a toolchain");
  flags.number("--benchmark-time", "SECONDS",
               "The budget for timing; default: the pipeline's, or 60", [&given](double seconds) {
                 given.patches.emplace_back(
                     [seconds](Document& document) { document.keys["benchmark_time"] = seconds; });
               });
  flags.choice("--metric", metric_names(),
               "A benchmark's time; default: auto, CPU time if it only computes on one thread",
               setting_key(given, "metric"));
  flags.number("--min-speedup", "X", "Exit 3 unless the interval's lower end reaches X",
               [&measure](double ratio) { measure.min_speedup = ratio; });
  flags.choice(
      "--ship", {"safe", "last", "best"},
      "Which variant ships; default: safe, the one asked for unless a simpler one is faster",
      [&measure](const std::string& which) {
        measure.ship = which == "safe"   ? ShipRule::Safe
                       : which == "last" ? ShipRule::Last
                                         : ShipRule::Best;
      });
}

} // namespace pgo_build
