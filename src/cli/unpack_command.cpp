#include "pgo_build/cli/commands.hpp"
#include "pgo_build/recipe/execution.hpp"
#include "pgo_build/support/embedded.hpp"

namespace pgo_build {

int run_command(const UnpackArguments& given) {
  if (given.folder.empty())
    throw bad_input("unpack needs a folder", "write pgo-build unpack DIR");
  for (const auto& [name, contents] : embedded_files())
    if (const fs::path file = given.folder / name; fs::exists(file) && read_file(file) != contents)
      throw bad_input(file.string() + " exists, with other contents",
                      "unpack into an empty folder");
  unpack(given.folder, installed_launcher());
  return 0;
}

} // namespace pgo_build
