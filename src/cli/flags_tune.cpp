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
  const auto allowed = std::make_shared<Strings>();
  flags.add("--tune-allow", "LIST", "Also try: " + join(tune_allow_names(), ", "),
            [allowed](const std::string& list) {
              const Strings known = tune_allow_names();
              for (const std::string& choice : split(to_lower(list), ',')) {
                if (!contains(known, choice))
                  throw bad_input("--tune-allow has no choice \"" + choice + "\"",
                                  fmt::format("did you mean {}? The choices are {}",
                                              nearest(choice, known), join(known, ", ")));
                append_new(*allowed, {choice});
              }
            });
  given.patches.emplace_back([allowed](Document& document) {
    if (!allowed->empty())
      document.keys["tune_allow"] = *allowed;
  });
  flags.choice("--allocator", allocator_names(), "The programs' malloc; default: system",
               setting_key(given, "allocator"));
}

} // namespace pgo_build
