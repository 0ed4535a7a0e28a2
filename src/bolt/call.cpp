#include "pgo_build/bolt/call.hpp"

#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/elf.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

/// No BOLT keeps that workaround, since it moves the code. From 23 on it fails without this option.
constexpr const char* drop_veneers = "--drop-cortex-a53-843419-veneers";

/// BOLT 19 cannot move a function with computed gotos in position-independent code, and says
/// "... in function NAME/1(*2). Consider adding this function to --skip-funcs=...".
std::string unmovable_function(std::string_view line) {
  constexpr std::string_view before = " in function ";
  const std::size_t end = line.find(". Consider adding this function to --skip-funcs");
  const std::size_t start = line.find(before);
  if (start == std::string_view::npos || end == std::string_view::npos)
    return "";
  const std::string_view name = line.substr(start + before.size(), end - start - before.size());
  return std::string(name.substr(0, name.find_first_of("/(")));
}

std::string advice_after(std::string_view line, const std::string& otherwise) {
  if (!line.starts_with("BOLT-ERROR") || !contains(line, "is not unique"))
    return otherwise;
  return "lld gives all versions of a symbol one name, which BOLT refuses: link with GNU ld and "
         "--lto=off, or add --bolt-optional";
}

} // namespace

std::string bolt_profile_name(const std::string& target) {
  return safe_file_name(target) + ".fdata";
}

fs::path bolt_raw_file(const fs::path& raw, const std::string& target) {
  return raw / safe_file_name(target) / "process";
}

void require_bolt_input(const std::string& target, const fs::path& file) {
  const ElfInfo info = read_elf(file);
  if (info.sections.contains(".note.bolt_info") || info.sections.contains(".bolt.org.text"))
    throw failure(fmt::format("\"{}\" has been BOLTed already", target),
                  "take the project's own BOLT step out, or leave out --bolt");
  if (!info.sections.contains(".symtab") || !info.sections.contains(".rela.text"))
    throw failure(
        fmt::format("\"{}\" lacks the symbols or relocations that BOLT needs", target),
        "strip it only through ${CMAKE_STRIP} or with --strip, which wait until after BOLT",
        {"file: " + file.string()});
}

void take_bolt_output(const fs::path& output, const fs::path& input, const fs::path& place) {
  // BOLT sorts them by address. GNU ld puts an ifunc's last, and the first lazy call would die.
  restore_plt_order(output, input);
  fs::permissions(output, fs::status(input).permissions());
  fs::rename(output, place);
}

Strings call_bolt(Command command, const std::string& target, const std::string& fix,
                  StepContext& context, const LineSink& on_line) {
  constexpr std::size_t most_skipped = 100;
  Strings skipped;
  for (;;) {
    std::string function;
    bool has_veneers = false;
    std::string advice = fix;
    const auto read = [&](std::string_view line) {
      has_veneers = has_veneers || (line.starts_with("BOLT-ERROR") && contains(line, drop_veneers));
      advice = advice_after(line, advice);
      if (function.empty())
        function = unmovable_function(line);
      if (on_line)
        on_line(line);
    };
    try {
      context.check(command, fix, {.on_line = read});
      break;
    } catch (const Error& error) {
      if (has_veneers && !contains(command.args, drop_veneers)) {
        command.args.emplace_back(drop_veneers);
        context.warn(fmt::format("\"{}\" loses the linker's workaround for erratum 843419 of the "
                                 "Cortex-A53; use --bolt=off if it must run on that processor",
                                 target));
        continue;
      }
      if (function.empty() || contains(skipped, function) || skipped.size() == most_skipped)
        throw failure(fmt::format("BOLT failed on \"{}\": {}", target, error.what()),
                      error.kind == Error::Kind::OutOfRoom ? error.fix : advice, error.evidence);
      skipped.push_back(function);
      command.args.push_back("--skip-funcs=" + replace_all(function, "$", "\\$") + "(/.*)?");
    }
  }
  if (!skipped.empty())
    context.warn(
        fmt::format("BOLT left these functions of \"{}\" alone, probably for their computed "
                    "gotos: {}; BOLT 22, or linking with -no-pie, can optimize them",
                    target, join(skipped, ", ")));
  return skipped;
}

} // namespace pgo_build
