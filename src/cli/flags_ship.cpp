// The flags of shipping.
#include "pgo_build/cli/flags.hpp"
#include "pgo_build/support/error.hpp"

namespace pgo_build {

void add_ship_flags(FlagTable& flags, BuildArguments& given) {
  ShipOptions& ship = given.request.ship;
  flags.group = "Shipping";
  flags.add("--prefix", "DIR", "Where the result will be installed; default: final/",
            overriding(given, [](Pipeline& pipeline, const std::string& folder) {
              if (!folder.starts_with('/'))
                throw bad_input("--prefix takes an absolute path, not \"" + folder + "\"",
                                "give the folder in which the result will live, such as /opt/app");
              pipeline.prefix = (fs::path(folder) / "").lexically_normal().parent_path();
            }));
  flags.add("--check-target", "T",
            "Exit 3 unless this target's tests pass on what ships (repeatable)",
            overriding(given, [](Pipeline& pipeline, const std::string& name) {
              append_new(pipeline.check_targets, {name});
            }));
  flags.action("--non-pie", "Link the programs at a fixed address, without ASLR for their code",
               [&given] {
                 given.overrides.emplace_back([](Pipeline& pipeline) {
                   pipeline.non_pie = true;
                   pipeline.stated.emplace_back("non_pie");
                 });
               });
  flags.flag("--no-rehearsal", ship.rehearse, false, "Do not run training on what is shipped");
  flags.flag("--strip", ship.strip, true, "Strip what is shipped");
  flags.path("--package", "FILE", ship.package, "Archive final/ as .tar.zst, .tar.xz or .tar.gz");
  flags.value("--package-folder", "NAME", ship.package_folder, "The archive's top folder");
}

} // namespace pgo_build
