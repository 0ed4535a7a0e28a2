#include "pgo_build/parse_cache/settings.hpp"

#include "pgo_build/support/command.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/files.hpp"

namespace pgo_build {
namespace {

std::vector<Strings> read_header_sets(const std::string& file) {
  std::vector<Strings> sets;
  if (file.empty())
    return sets;
  if (!fs::is_regular_file(file))
    throw bad_input("PGO_BUILD_CC_HEADERS is \"" + file + "\", which is not a file",
                    "name a list of headers, or unset it");
  for_each_line(file, [&](std::string_view line) {
    if (line = trim(line); !line.empty() && !line.starts_with('#'))
      sets.push_back(split(line, ' '));
  });
  return sets;
}

} // namespace

ParseCacheSettings read_parse_cache_settings() {
  constexpr std::uint64_t default_limit = std::uint64_t{8} << 30;
  const std::string limit_text = environment("PGO_BUILD_CC_CACHE_LIMIT");
  const auto limit = limit_text.empty() ? default_limit : parse_unsigned(limit_text);
  if (!limit)
    throw bad_input("PGO_BUILD_CC_CACHE_LIMIT is \"" + limit_text + "\"",
                    "give a number of bytes, or unset it");
  const std::string lto = environment("PGO_BUILD_CC_LTO");
  if (!lto.empty() && lto != "thin" && lto != "full")
    throw bad_input("PGO_BUILD_CC_LTO is \"" + lto + "\"", "give thin or full, or unset it");
  return {.cache_folder = environment("PGO_BUILD_CC_CACHE"),
          .limit_bytes = *limit,
          .build_folder = environment("PGO_BUILD_CC_BUILD_DIR"),
          .compiler_fingerprint = environment("PGO_BUILD_CC_COMPILER"),
          .compiler_folder = environment("PGO_BUILD_CC_COMPILER_DIR"),
          .last_stage_lto = lto,
          .simplifies = !environment("PGO_BUILD_CC_SIMPLIFY").empty(),
          .header_sets = read_header_sets(environment("PGO_BUILD_CC_HEADERS"))};
}

} // namespace pgo_build
