#include "pgo_build/parse_cache/flags.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

// Each table is a list of words. A final * stands for any ending.

/// These exist as -fNAME and -fno-NAME.
constexpr std::string_view shared_switches =
    "PIC PIE pic pie plt semantic-interposition direct-access-external-data common "
    "function-sections data-sections unique-section-names addrsig ident use-init-array "
    "exceptions cxx-exceptions rtti rtti-data unwind-tables asynchronous-unwind-tables "
    "omit-frame-pointer optimize-sibling-calls jump-tables stack-clash-protection "
    "stack-protector stack-protector-strong stack-protector-all "
    "strict-aliasing strict-overflow strict-enums strict-return wrapv trapv "
    "delete-null-pointer-checks merge-all-constants zero-initialized-in-bss finite-loops "
    "builtin builtin-* inline inline-functions unroll-loops vectorize slp-vectorize "
    "tree-vectorize tree-slp-vectorize math-errno trapping-math "
    "visibility-inlines-hidden threadsafe-statics use-cxa-atexit elide-constructors "
    "sized-deallocation aligned-allocation aligned-new char8_t coroutines operator-names "
    "access-control permissive ms-extensions declspec gnu-keywords asm dollars-in-identifiers "
    "signed-char unsigned-char short-enums short-wchar freestanding "
    "relaxed-template-template-args assume-sane-operator-new experimental-library "
    "pch-instantiate-templates pch-validate-input-files-content "
    "standalone-debug limit-debug-info eliminate-unused-debug-types "
    "color-diagnostics caret-diagnostics show-column spell-checking ansi-escape-codes "
    "diagnostics-color diagnostics-show-option diagnostics-show-template-tree "
    "diagnostics-show-note-include-stack elide-type";

constexpr std::string_view shared_flags =
    "-O -O0 -O1 -O2 -O3 -Os -Oz -Og -std=* --std=* -stdlib=* -ansi -pthread -pipe -w "
    "-pedantic -pedantic-errors -Qunused-arguments -nostdinc -nostdinc++ -nostdlibinc "
    "-no-canonical-prefixes --target=* --gcc-toolchain=* --gcc-install-dir=* --sysroot=* "
    "--gcc-triple=* --config=* --config-system-dir=* --config-user-dir=* --no-default-config "
    "-g -g0 -g1 -g2 -g3 -ggdb -ggdb1 -ggdb2 -ggdb3 -gdwarf -gdwarf-4 -gdwarf-5 -gmlt "
    "-gline-tables-only -gcolumn-info -gno-column-info -gno-split-dwarf -Wa,--noexecstack "
    "-fvisibility=* -ftls-model=* -fcf-protection -fcf-protection=* -falign-functions=* "
    "-ftrivial-auto-var-init=* -fstrict-flex-arrays=* -ffp-contract=on -ffp-contract=off "
    "-fno-fast-math -fno-sanitize=* -fno-fat-lto-objects -fno-modules "
    "-ftemplate-depth* -ftemplate-backtrace-limit=* -fconstexpr-* -fbracket-depth=* "
    "-fmacro-backtrace-limit=* -ferror-limit=* -fmessage-length=0 -fdiagnostics-color=* "
    "-finput-charset=* -fexec-charset=* -fclang-abi-compat=* "
    "-ffile-prefix-map=* -fdebug-prefix-map=* -fmacro-prefix-map=* "
    "-m32 -m64 -march=* -mtune=* -mcpu=* -mfpmath=sse -mcmodel=* -mprefer-vector-width=* "
    "-mbranch-protection=*";

/// These exist as -mNAME and -mno-NAME.
constexpr std::string_view machine_switches =
    "mmx sse* ssse3 avx* fma f16c bmi bmi2 lzcnt popcnt aes vaes pclmul vpclmulqdq sha crc32 "
    "cx16 adx gfni movbe rdrnd rdseed xsave red-zone omit-leaf-frame-pointer outline-atomics";

constexpr std::string_view stage_flags =
    "-fprofile-generate -fprofile-generate=* -fcs-profile-generate -fcs-profile-generate=* "
    "-fprofile-use -fprofile-use=* -fprofile-instr-use -fprofile-instr-use=* -fprofile-update=*";

constexpr std::string_view stage_warnings = "backend-plugin profile-instr-*";

constexpr std::string_view stage_llvm_options =
    "-runtime-counter-relocation* -disable-vp* -vp-counters-per-site=* -pgso=* "
    "-pgo-warn-missing-function* -no-pgo-warn-mismatch* -pgo-trace-func-hash=* "
    "-static-func-full-module-prefix=* -static-func-strip-dirname-prefix=*";

constexpr std::string_view lto_flags = "-flto -flto=thin -flto=full -flto=auto -fno-lto";

struct ValueFlag {
  std::string_view name;
  FlagRole role;
  bool may_join = true;
};

constexpr ValueFlag value_flags[] = {{"-I", FlagRole::SearchPath},
                                     {"-isystem-after", FlagRole::Unknown},
                                     {"-isystem", FlagRole::SearchPath},
                                     {"-iquote", FlagRole::SearchPath},
                                     {"-idirafter", FlagRole::SearchPath},
                                     {"-include", FlagRole::SearchPath, false},
                                     {"-include-pch", FlagRole::SearchPath, false},
                                     {"-imacros", FlagRole::Unknown},
                                     {"-D", FlagRole::Shared},
                                     {"-U", FlagRole::Shared},
                                     {"-isysroot", FlagRole::Shared},
                                     {"--sysroot", FlagRole::Shared, false},
                                     {"-target", FlagRole::Shared, false},
                                     {"-o", FlagRole::Output},
                                     {"-MF", FlagRole::Output},
                                     {"-MT", FlagRole::Output},
                                     {"-MQ", FlagRole::Unknown},
                                     {"-x", FlagRole::Language},
                                     {"-mllvm", FlagRole::Unknown, false},
                                     {"-Xclang", FlagRole::Unknown, false}};

bool is_listed(std::string_view word, std::string_view table) {
  while (!table.empty()) {
    const std::string_view item = table.substr(0, table.find(' '));
    if (item.ends_with('*') ? word.starts_with(item.substr(0, item.size() - 1)) : word == item)
      return true;
    table.remove_prefix(std::min(table.size(), item.size() + 1));
  }
  return false;
}

std::string_view without_prefix(std::string_view word, std::string_view prefix) {
  return word.starts_with(prefix) ? word.substr(prefix.size()) : word;
}

bool is_switch(std::string_view word, std::string_view kind, std::string_view table) {
  return word.starts_with(kind) && is_listed(without_prefix(word.substr(2), "no-"), table);
}

FlagRole warning_role(std::string_view word) {
  // -Wa, -Wl and -Wp pass flags on. Distributions define _FORTIFY_SOURCE that way.
  if (contains(word, ","))
    return is_listed(word, "-Wp,-D* -Wp,-U*") && std::ranges::count(word, ',') == 1
               ? FlagRole::Shared
               : FlagRole::Unknown;
  const std::string_view group = without_prefix(without_prefix(word.substr(2), "no-"), "error=");
  if (group == "misexpect" && !word.starts_with("-Wno-"))
    return FlagRole::Unknown;
  return is_listed(group, stage_warnings) ? FlagRole::Stage : FlagRole::Shared;
}

FlagRole role_of_word(std::string_view word) {
  if (!word.starts_with('-'))
    return FlagRole::Source;
  if (word == "-c" || word == "-MD")
    return FlagRole::Output;
  if (word.starts_with("-W") && word != "-Wa,--noexecstack")
    return warning_role(word);
  if (is_listed(word, lto_flags))
    return FlagRole::Lto;
  if (is_listed(word, stage_flags))
    return FlagRole::Stage;
  const bool shared = is_listed(word, shared_flags) || is_switch(word, "-f", shared_switches) ||
                      is_switch(word, "-m", machine_switches);
  return shared ? FlagRole::Shared : FlagRole::Unknown;
}

Flag llvm_option(std::span<const std::string> words) {
  const bool known = is_listed(words.back(), stage_llvm_options);
  return {known ? FlagRole::Stage : FlagRole::Unknown, Strings(words.begin(), words.end()),
          "-mllvm", words.back()};
}

/// What may come through -Xclang: CMake's flags for a precompiled header, what LLVM adds to those
/// for ccache, the instrumentation as pgo-build-cc itself spells it for ccache, and -O0.
std::optional<Flag> cc1_flag(std::span<const std::string> words) {
  const std::string& name = words[1];
  if (is_listed(name, "-include -include-pch") && words.size() >= 4 && words[2] == "-Xclang")
    return Flag{FlagRole::SearchPath, Strings(words.begin(), words.begin() + 4), name, words[3]};
  if (is_listed(name, "-fprofile-instrument=llvm -fprofile-instrument-path=* -O0"))
    return Flag{FlagRole::Stage, {words[0], name}, name == "-O0" ? unoptimized_flag : name, ""};
  if (is_listed(name, "-emit-pch -fno-pch-timestamp"))
    return Flag{
        name == "-emit-pch" ? FlagRole::Output : FlagRole::Shared, {words[0], name}, name, ""};
  return std::nullopt;
}

} // namespace

Flag read_flag(std::span<const std::string> words) {
  const std::string& word = words.front();
  if (words.size() >= 4 && word == "-Xclang" && words[1] == "-mllvm" && words[2] == "-Xclang")
    return llvm_option(words.first(4));
  if (words.size() >= 2 && word == "-Xclang")
    if (std::optional<Flag> flag = cc1_flag(words))
      return std::move(*flag);
  if (words.size() >= 2 && word == "-mllvm")
    return llvm_option(words.first(2));
  for (const auto& [name, role, may_join] : value_flags) {
    if (word == name && words.size() >= 2)
      return {role, {word, words[1]}, word, words[1]};
    if (may_join && word.size() > name.size() && word.starts_with(name))
      return {role, {word}, std::string(name), word.substr(name.size())};
  }
  return {role_of_word(word), {word}, word, ""};
}

} // namespace pgo_build
