#include "pgo_build/parse_cache/notes.hpp"

#include "pgo_build/support/files.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

constexpr std::string_view trace_option = "-pgo-trace-func-hash=";

fs::path notes_file_of(const Compile& compile) { return compile.object + ".pgo-notes"; }

} // namespace

bool needs_notes(const Compile& compile) {
  return (compile.profile_use == ProfileUse::Ir || compile.profile_use == ProfileUse::FrontEnd) &&
         contains(compile.words({FlagRole::Output}), "-c") && !compile.object.empty() &&
         compile.object != "-" && compile.object != "/dev/null";
}

void request_trace(Compile& compile) {
  if (std::ranges::any_of(compile.flags,
                          [](const Flag& flag) { return flag.value.starts_with(trace_option); }))
    return;
  const Strings words{"-mllvm", std::string(trace_option)};
  // At the front, because whatever follows `--` is a file.
  compile.args.insert(compile.args.begin(), words.begin(), words.end());
  compile.flags.insert(compile.flags.begin(), read_flag(words));
}

void write_notes(const Compile& compile, const TracedOutput& trace) {
  // While it instruments, a context-sensitive build prints hashes that it never looks up.
  constexpr std::uint64_t context_sensitive_bit = std::uint64_t{1} << 60;
  const bool instruments = compile.last("-fcs-profile-generate") != nullptr;
  std::string text = "pgo-build notes 1\n";
  text += (trace.functions.empty() ? compile.source : trace.module) + "\n";
  for (const auto& [hash, name] : trace.functions)
    if (!instruments || (hash & context_sensitive_bit) == 0)
      text += std::to_string(hash) + " " + name + "\n";
  write_file(notes_file_of(compile), text);
}

void remove_notes(const Compile& compile) {
  std::error_code ignored;
  if (!compile.object.empty())
    fs::remove(notes_file_of(compile), ignored);
}

} // namespace pgo_build
