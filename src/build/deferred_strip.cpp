#include "pgo_build/build/deferred_strip.hpp"

#include "pgo_build/support/embedded.hpp"
#include "pgo_build/support/quote.hpp"

#include <fstream>

namespace pgo_build {
namespace {

/// What the script appends to a file in place of stripping it.
constexpr std::string_view strip_mark = "pgo-build: strip after BOLT";

} // namespace

void write_deferred_strip(const fs::path& file, const fs::path& real_strip) {
  const std::string script = replace_all(embedded_files().at("caches/deferred-strip.sh"), "@MARK@",
                                         shell_quote(strip_mark));
  write_if_changed(file, replace_all(script, "@STRIP@", shell_quote(real_strip.string())));
  fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
}

bool remove_strip_mark(const fs::path& file) {
  std::string end(strip_mark.size(), '\0');
  const std::uintmax_t size = fs::file_size(file) - end.size();
  std::ifstream(file)
      .seekg(static_cast<std::streamoff>(size))
      .read(end.data(), static_cast<std::streamsize>(end.size()));
  if (end != strip_mark)
    return false;
  const fs::perms permissions = fs::status(file).permissions();
  fs::permissions(file, permissions | fs::perms::owner_write);
  fs::resize_file(file, size);
  fs::permissions(file, permissions);
  return true;
}

} // namespace pgo_build
