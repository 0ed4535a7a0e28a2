// The flags of PGO and LTO.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/pgo/scheme.hpp"

#include <cmath>
#include <cstdlib>

namespace pgo_build {
namespace {

/// With --retrain-below, a profile that does not exist yet is no error.
void settle_stored_profile(PgoOptions& options) {
  std::error_code absent;
  const bool exists =
      fs::exists(options.stored_profile, absent) && !fs::is_empty(options.stored_profile, absent);
  options.use_profile = exists || !options.retrain_below ? options.stored_profile : "";
}

void add_share_flag(FlagTable& flags, const std::string& name, const std::string& help,
                    const std::function<void(double)>& take) {
  flags.add(name, "X", help, [name, take](const std::string& value) {
    char* end = nullptr;
    const double share = std::strtod(value.c_str(), &end);
    if (value.empty() || *end != '\0' || std::isnan(share) || share < 0 || share > 1)
      throw bad_input(name + " cannot be \"" + value + "\"",
                      "give a share from 0 to 1, such as 0.9");
    take(share);
  });
}

} // namespace

void add_pgo_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "PGO and LTO";
  flags.choice("--pgo", pgo_mode_names(), "The kind of profile; default: ir",
               setting_key(given, "pgo"));
  flags.choice("--lto", {"thin", "full", "off"},
               "Link-time optimization; default: the project's own, thin for LLVM",
               setting_key(given, "lto"));
  flags.path("--profile-output", "FILE", request.pgo.profile_output,
             "Where the merged profile goes; default: OUT/pgo_profile.prof");
  PgoOptions& options = request.pgo;
  flags.add("--use-profile", "FILE|DIR", "Build from this profile; do not train",
            [&options](const std::string& value) {
              options.stored_profile = real_path(value);
              settle_stored_profile(options);
            });
  flags.path("--export", "DIR", options.export_folder,
             "Write the profile and the flags for your own build, to commit");
  add_share_flag(flags, "--min-profile-applied", "Exit 3 if less of the profile applies",
                 [&options](double share) { options.min_applied = share; });
  add_share_flag(flags, "--retrain-below", "Train if less of --use-profile applies",
                 [&options](double share) {
                   options.retrain_below = share;
                   settle_stored_profile(options);
                 });
  flags.flag("--no-optimized-build", request.optimized_build, false, "Stop after the merge");
}

} // namespace pgo_build
