#include "pgo_build/wrapper/stage_flags.hpp"

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/flag_kinds.hpp"

#include <algorithm>
#include <unistd.h>

namespace pgo_build {
namespace {

/// Empty if no word starts in one of these ways.
std::string last_word_like(const Strings& words, const Strings& starts) {
  std::string last;
  for (const std::string& word : words)
    if (std::ranges::any_of(starts, [&](const auto& start) { return word.starts_with(start); }))
      last = word;
  return last;
}

Strings without_words(Strings words, const Strings& unwanted) {
  std::erase_if(words, [&](const std::string& word) { return contains(unwanted, word); });
  return words;
}

} // namespace

StageFlags::StageFlags(const WrapperCall& call) : call_(call) {
  if (!call.adds_flags())
    return;
  settings_ = WrapperSettings::read(call.tree);
  if (!settings_.is_sound())
    throw failure(WrapperSettings::file_in(call.tree).string() +
                      " is missing, damaged, or of another release of pgo-build",
                  "delete " + call.tree.string() + " and run pgo-build again");
}

Strings StageFlags::for_compile(const fs::path& source) const {
  Strings unwanted = settings_.words("compile_without:" + call_.target);
  for (const std::string& place : settings_.words("uninstrumented"))
    if (is_within(source, place))
      append(unwanted, settings_.words("profile_options"));
  return without_words(settings_.words(call_.is_fortran ? "fortran" : "compile"), unwanted);
}

LinkFlags StageFlags::for_link(const Strings& own, const std::string& target) const {
  const auto words = [&](const std::string& name) { return settings_.words(name); };
  const auto of_target = [&](const std::string& name) { return words(name + ":" + target); };
  const Strings unwanted = of_target("link_without");
  LinkFlags flags{.first = without_words(words("link"), unwanted), .last = of_target("link_last")};
  Strings all = own;
  append(all, flags.first);
  // The project may choose its linker among its libraries, behind our choice.
  if (const std::string linker = last_word_like(flags.first, {"-fuse-ld="});
      !linker.empty() && !last_word_like(own, {"-fuse-ld="}).empty())
    flags.last.insert(flags.last.begin(), linker);
  if (last_word_like(all, {"-flto", "-fno-lto"}).starts_with("-flto"))
    append(flags.first, without_words(words("lto_link"), unwanted));
  append(flags.first, without_words(of_target("link_of"), unwanted));
  // gold does not know this flag of BOLT's, and needs none.
  if (last_word_like(all, {"-fuse-ld="}).ends_with("gold"))
    std::erase(flags.first, "-Wl,-z,separate-code");
  if (call_.is_fortran && settings_.has("fortran_runtime"))
    suit_gfortran(flags);
  if (last_word_like(all, {"-m32", "-m64"}) == "-m32")
    use_32_bit_runtime(flags.first);
  return flags;
}

/// It would take clang's own flags for GCC's, or refuse them.
void StageFlags::suit_gfortran(LinkFlags& flags) const {
  if (std::ranges::any_of(flags.first, adds_counters))
    append(flags.last,
           {"-Wl,--undefined=__llvm_profile_runtime", settings_.text("fortran_runtime")});
  std::erase_if(flags.first, [](const std::string& word) {
    return is_profile_flag(word) || word.starts_with("-flto") || word.starts_with('@');
  });
}

/// The stage's object for the profile runtime is 64-bit code.
void StageFlags::use_32_bit_runtime(Strings& flags) const {
  for (std::string& word : flags) {
    if (!contains(word, "/profile_runtime") || !word.ends_with(".o"))
      continue;
    word = call_.tree / wrapper_folder_name / "profile_runtime-32.o";
    const std::string unfinished = word + "." + std::to_string(::getpid());
    const ChildResult compiled =
        run_child({call_.command.front(), "-m32", "-O2", "-fPIC", "-w", "-c", "-xc",
                   settings_.text("runtime_source"), "-o", unfinished});
    if (compiled.wait_status != 0)
      throw failure("the profile runtime does not compile with -m32",
                    "install the 32-bit C library's headers (on Debian, gcc-multilib)",
                    split(compiled.errors, '\n'));
    fs::rename(unfinished, word);
  }
}

} // namespace pgo_build
