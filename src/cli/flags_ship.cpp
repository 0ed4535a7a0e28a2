// The flags of shipping.
#include "pgo_build/cli/flags.hpp"

namespace pgo_build {

void add_ship_flags(FlagTable& flags, BuildArguments& given) {
  ShipOptions& ship = given.request.ship;
  flags.group = "Shipping";
  flags.flag("--strip", ship.strip, true, "Strip what is shipped");
  flags.path("--package", "FILE", ship.package, "Archive final/ as .tar.zst, .tar.xz or .tar.gz");
}

} // namespace pgo_build
