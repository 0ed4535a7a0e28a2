#include "pgo_build/build/run_path.hpp"

#include "pgo_build/plan/prefix.hpp"
#include "pgo_build/support/elf.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr std::string_view origin = "$ORIGIN";

std::string from_origin(const fs::path& folder, const fs::path& file) {
  const std::string relative = folder.lexically_relative(file.parent_path());
  return std::string(origin) + (relative == "." ? "" : "/" + relative);
}

/// The entries of the file's RPATH that still hold, none of them tied to a place.
Strings lasting_entries(const Strings& entries, const fs::path& file,
                        const Relocation& relocation) {
  Strings lasting;
  for (const std::string& entry : entries) {
    // caches/stage-flags.cmake adds the entries that end in "/.", only to reserve room.
    const bool from_the_build =
        std::ranges::any_of(relocation.build_folders,
                            [&](const fs::path& folder) { return is_within(entry, folder); }) ||
        (entry.starts_with(origin) && (entry.ends_with("/.") || relocation.copied.contains(file)));
    const fs::path inside =
        (relocation.root / fs::path(entry).lexically_relative(relocation.configured))
            .lexically_normal();
    // Such a file will not lie where it does in final/, relative to the prefix.
    if (!from_the_build &&
        std::ranges::count(relocation.left_absolute, file.lexically_relative(relocation.root)) > 0)
      append_new(lasting, {entry});
    if (is_within(entry, relocation.configured) && fs::exists(inside))
      append_new(lasting, {from_origin(inside, file)});
    else if (!from_the_build)
      append_new(lasting, {entry});
  }
  return lasting;
}

/// Install scripts often make links that name the configured prefix.
void make_links_relative(const Relocation& relocation, const OutFolder& out) {
  for (const fs::path& link : files_under(relocation.root)) {
    if (!fs::is_symlink(link) || !is_within(fs::read_symlink(link), relocation.configured))
      continue;
    if (std::ranges::count(relocation.left_absolute, link.lexically_relative(relocation.root)) > 0)
      continue;
    const fs::path inside =
        relocation.root / fs::read_symlink(link).lexically_relative(relocation.configured);
    if (fs::exists(fs::symlink_status(inside))) {
      out.discard(link);
      fs::create_symlink(inside.lexically_relative(link.parent_path()), link);
    }
  }
}

} // namespace

Paths make_relocatable(const Relocation& relocation, const OutFolder& out) {
  make_links_relative(relocation, out);
  std::map<std::string, fs::path> folder_of;
  for (const fs::path& file : files_under(relocation.root))
    if (contains(file.filename().string(), ".so"))
      folder_of.emplace(file.filename(), file.parent_path());

  std::set<fs::path> folders;
  for (const fs::path& file : loadable_files(relocation.root)) {
    const ElfInfo info = read_elf(file);
    Strings entries = lasting_entries(info.run_path, file, relocation);
    for (const std::string& library : info.needed) {
      if (!folder_of.contains(library))
        continue;
      folders.insert(folder_of[library].lexically_relative(relocation.root));
      const auto finds_it = [&](const std::string& entry) {
        return entry.starts_with(origin) && fs::exists(file.parent_path().string() +
                                                       entry.substr(origin.size()) + "/" + library);
      };
      if (std::ranges::none_of(entries, finds_it))
        entries.push_back(from_origin(folder_of[library], file));
    }
    // If there is no room, final.verify says what the loader then makes of the file.
    if (entries != info.run_path)
      set_run_path(file, entries);
  }
  return {folders.begin(), folders.end()};
}

} // namespace pgo_build
