#include "pgo_build/cli/commands.hpp"
#include "pgo_build/support/embedded.hpp"

namespace pgo_build {

void unpack(const fs::path& folder) {
  for (const auto& [name, contents] : embedded_files())
    write_if_changed(folder / name, contents);
  const fs::path launcher = fs::read_symlink("/proc/self/exe").replace_filename("pgo-build-cc");
  if (!fs::exists(launcher))
    throw bad_input(launcher.string() + " was not found",
                    "install pgo-build and pgo-build-cc side by side, as cmake --install does");
  const fs::path link = folder / "bin/pgo-build-cc";
  if (real_path(link) == real_path(launcher))
    return;
  fs::create_directories(link.parent_path());
  fs::remove(link);
  fs::create_symlink(launcher, link);
}

int run_command(const UnpackArguments& given) {
  if (given.folder.empty())
    throw bad_input("unpack needs a folder", "write pgo-build unpack DIR");
  for (const auto& [name, contents] : embedded_files())
    if (const fs::path file = given.folder / name; fs::exists(file) && read_file(file) != contents)
      throw bad_input(file.string() + " exists, with other contents",
                      "unpack into an empty folder");
  unpack(given.folder);
  return 0;
}

} // namespace pgo_build
