#include "pgo_build/support/include_scan.hpp"

#include <algorithm>
#include <cstring>

namespace pgo_build {
namespace {

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Calls `visit` with the text before and after each `word`.
template <class Visit> void for_each_mention(std::string_view text, const char* word, Visit visit) {
  const std::size_t size = std::strlen(word);
  // memmem is several times faster here than find, which stops at every first letter.
  for (std::size_t from = 0; from < text.size();) {
    const void* found = ::memmem(text.data() + from, text.size() - from, word, size);
    if (found == nullptr)
      return;
    const auto at = static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
    from = at + size;
    visit(text.substr(0, at), text.substr(from));
  }
}

/// The end of `before`, from the start of its line, going back over continued lines.
std::string_view logical_line(std::string_view before) {
  std::size_t start = before.rfind('\n');
  while (start != std::string_view::npos &&
         (before.substr(0, start).ends_with('\\') || before.substr(0, start).ends_with("\\\r")))
    start = before.rfind('\n', start - 1);
  return trim(before.substr(start + 1));
}

/// Notes the "name" or <name> that starts `text`, and returns it; empty if there is none.
std::string read_header_name(std::string_view text, IncludeScan& scan) {
  const bool quoted = text.starts_with('"');
  if (!quoted && !text.starts_with('<'))
    return "";
  const std::size_t end = text.find_first_of(quoted ? "\"\n" : ">\n", 1);
  if (end == std::string_view::npos || text[end] == '\n')
    return "";
  std::string name(text.substr(1, end - 1));
  if (quoted)
    scan.quoted.push_back(name);
  return name;
}

/// Reads a mention of __has_include or __has_embed, which `before` ends with the start of.
void scan_test(std::string_view before, std::string_view after, IncludeScan& scan) {
  const std::string_view line = logical_line(before.substr(0, before.size() - 6));
  if (line.starts_with("//") && !contains(line, "*/"))
    return;
  const std::string_view directive = line.starts_with('#') ? skip_blanks(line.substr(1)) : "";
  if (directive == "define") // A substitute for older compilers.
    return;
  const bool in_macro = directive.starts_with("define");
  if (!after.starts_with('(')) {
    scan.opaque = scan.opaque || in_macro || after.starts_with('\\') || after.starts_with("/*");
    return;
  }
  // In a macro, <name> may hold parameters, and "name" is tried beside whichever file expands it.
  const std::string_view argument = skip_blanks(after.substr(1));
  const bool is_fixed = !in_macro || (argument.starts_with('<') && !contains(directive, "("));
  const std::string name = read_header_name(argument, scan);
  if (name.empty() || !is_fixed)
    scan.opaque = true;
  else
    scan.tested.push_back(name);
}

void scan_directive(std::string_view before, std::string_view after, IncludeScan& scan) {
  if (trim(before).ends_with('#') && read_header_name(after, scan).empty() &&
      !logical_line(before).starts_with("//"))
    scan.computed_include = true;
}

} // namespace

IncludeScan scan_includes(std::string_view text) {
  IncludeScan scan;
  for_each_mention(text, "include", [&](std::string_view before, std::string_view after) {
    after = skip_blanks(after.substr(after.starts_with("_next") ? 5 : 0));
    if (before.ends_with("__has_"))
      scan_test(before, after, scan);
    else
      scan_directive(before, after, scan);
  });
  for (const char* rare : {"embed", "import"})
    for_each_mention(text, rare, [&](std::string_view before, std::string_view after) {
      IncludeScan test; // Its file is looked for in other folders than a header.
      if (before.ends_with("__has_"))
        scan_test(before, skip_blanks(after), test);
      scan.opaque = scan.opaque || test.opaque || !test.tested.empty() ||
                    (trim(before).ends_with('#') && logical_line(before) == "#");
    });
  return scan;
}

} // namespace pgo_build
