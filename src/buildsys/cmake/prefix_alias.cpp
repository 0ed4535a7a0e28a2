#include "pgo_build/buildsys/cmake/prefix_alias.hpp"

#include <algorithm>

namespace pgo_build {

std::string PrefixAlias::redirect(std::string_view line, const OutFolder& out) const {
  const auto replaced = [&](const char* end) {
    return replace_all(line, configured.string() + end, alias().string() + end);
  };
  if (is_within(configured, out.root()))
    return contains(line, "RPATH \"") ? std::string(line) : replaced("");
  if (contains(line, "set(CMAKE_INSTALL_PREFIX \""))
    return replaced("");
  // A prefix such as /usr also starts paths that have nothing to do with the install.
  const bool is_shared = contains({"/usr", "/usr/local", "/opt"}, configured.string()) ||
                         std::ranges::any_of(read_places, [&](const fs::path& place) {
                           return is_within(place, configured);
                         });
  // CMake's own lines obey DESTDIR, and may name files to read.
  const bool is_generated = contains(line, "RPATH \"") || contains(line, "file(INSTALL ") ||
                            contains(line, "$ENV{DESTDIR}") || line.starts_with("    \"/");
  std::string text(line);
  if (!is_shared && !is_generated)
    for (const char* end : {"/", "\"", " ", ")"})
      text = replace_all(text, configured.string() + end, alias().string() + end);
  return text;
}

Swaps PrefixAlias::set_up(const Paths& scripts, const OutFolder& out) const {
  out.make_empty(folder);
  fs::create_directories(staged());
  fs::create_directories(destdir / folder.relative_path());
  for (const fs::path& link : {alias(), destdir / alias().relative_path()})
    fs::create_directory_symlink(staged(), link);
  Swaps swaps;
  for (const fs::path& script : scripts) {
    std::string text;
    for_each_line(script, [&](std::string_view line) {
      text += redirect(line, out);
      text += '\n';
    });
    const fs::path stand_in = folder / std::to_string(swaps.size());
    write_file(stand_in, text);
    swaps[script] = stand_in;
  }
  return swaps;
}

void PrefixAlias::take_down(const OutFolder& out) const {
  out.discard(destdir / folder.relative_path());
  for (fs::path above = (destdir / folder.relative_path()).parent_path();
       above != staged() && fs::is_empty(above); above = above.parent_path())
    out.discard(above);
  out.discard(folder);
  for (const fs::path& file : files_under(destdir)) {
    constexpr std::uintmax_t largest_text = 1 << 20;
    const bool is_link = fs::is_symlink(file);
    if (!is_link && (!is_plain_file(file) || fs::file_size(file) > largest_text))
      continue;
    const std::string text = is_link ? fs::read_symlink(file).string() : read_file(file);
    const std::string mended = replace_all(text, alias().string(), configured.string());
    if (mended == text || text.find('\0') != std::string::npos)
      continue;
    if (is_link) {
      write_link(file, mended);
      continue;
    }
    const fs::perms permissions = fs::status(file).permissions();
    write_file(file, mended);
    fs::permissions(file, permissions);
  }
}

} // namespace pgo_build
