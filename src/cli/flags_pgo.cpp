// The flags of PGO and LTO.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/pgo/scheme.hpp"

namespace pgo_build {

void add_pgo_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "PGO and LTO";
  flags.choice(
      "--pgo", pgo_mode_names(), "Default: ir",
      overriding(given, [](Pipeline& pipeline, const std::string& mode) { pipeline.pgo = mode; }));
  flags.choice("--lto", {"thin", "full", "off"}, "Default: whatever the project does",
               overriding(given, [](Pipeline& pipeline, const std::string& mode) {
                 pipeline.lto = parse_lto_mode(mode);
               }));
  flags.path("--profile-output", "FILE", request.pgo.profile_output,
             "Default: OUT/pgo_profile.prof");
  flags.path("--use-profile", "FILE", request.pgo.use_profile,
             "Build from this profile; do not train");
  flags.flag("--no-optimized-build", request.optimized_build, false, "Stop after the merge");
}

} // namespace pgo_build
