// The flags of shipping.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/support/error.hpp"

namespace pgo_build {

void add_ship_flags(FlagTable& flags, BuildArguments& given) {
  ShipOptions& ship = given.request.ship;
  flags.group = "Shipping";
  flags.add("--prefix", "DIR", "Where the result will be installed; default: final/",
            patching(given, [](Document& document, const std::string& folder) {
              if (!folder.starts_with('/'))
                throw bad_input("--prefix takes an absolute path, not \"" + folder + "\"",
                                "give the folder in which the result will live, such as /opt/app");
              document.keys["prefix"] =
                  (fs::path(folder) / "").lexically_normal().parent_path().string();
            }));
  flags.add("--check-target", "T",
            "Exit 3 unless this target's tests pass on what ships (repeatable)",
            adding_to(given, "check_targets"));
  flags.action("--non-pie", "Link the programs at a fixed address, without ASLR for their code",
               switching(given, "non_pie", true));
  flags.flag("--no-rehearsal", ship.rehearse, false, "Do not run training on what is shipped");
  flags.flag("--strip", ship.strip, true, "Strip what is shipped");
  flags.path("--package", "FILE", ship.package, "Archive final/ as .tar.zst, .tar.xz or .tar.gz");
  flags.value("--package-folder", "NAME", ship.package_folder, "The archive's top folder");
}

} // namespace pgo_build
