// The flags of the search for the fastest build.
#include "pgo_build/cli/flags.hpp"

#include <fmt/format.h>

namespace pgo_build {

void add_tune_flags(FlagTable& flags, BuildArguments& given) {
  TuneOptions& tune = given.request.tune;
  flags.group = "Tuning";
  flags.flag("--tune", tune.enabled, true, "Search for the fastest build; write OUT/tuned.json");
  flags.number("--tune-time", "SECONDS", "No new candidate starts after this",
               [&tune](double seconds) { tune.seconds = seconds; });
  flags.add("--tune-allow", "LIST", "Also try: compiler, allocator, non-pie, static-cxx, or all",
            [&tune](const std::string& list) {
              const Strings known{"compiler", "allocator", "non-pie", "static-cxx", "all"};
              tune.allowed = tune.allowed.value_or(Strings());
              for (const std::string& choice : split(to_lower(list), ',')) {
                if (!contains(known, choice))
                  throw bad_input("--tune-allow has no choice \"" + choice + "\"",
                                  fmt::format("did you mean {}? The choices are {}",
                                              nearest(choice, known), join(known, ", ")));
                append_new(*tune.allowed, {choice});
              }
            });
  flags.choice("--allocator", allocator_names(), "The programs' malloc; default: system",
               overriding(given, [](Pipeline& pipeline, const std::string& name) {
                 pipeline.allocator = name;
               }));
}

} // namespace pgo_build
