// The parts that need no compiler: the allowlist, the scanner and the formats.
#include "pgo_build/parse_cache/depfile.hpp"
#include "pgo_build/parse_cache/entry.hpp"
#include "pgo_build/parse_cache/user_launcher.hpp"
#include "pgo_build/support/include_scan.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace pgo_build::test {
namespace {

Compile compile_with(const std::string& flags) {
  return read_compile(split("clang++ " + flags + " -o a.o -c a.cpp", ' '));
}

TEST(Allowlist, PassesTheFlagsOfLlvmAndOfCMake) {
  EXPECT_EQ(
      obstacle_to_halves(compile_with(
          "-DA=1 -Iinclude -isystem third -fPIC -fno-semantic-interposition -pedantic "
          "-fvisibility-inlines-hidden -Werror=date-time -Wall -fdiagnostics-color -fno-common "
          "-ffunction-sections -fdata-sections -O3 -fno-exceptions -funwind-tables -fno-rtti "
          "-std=gnu++20 -fvisibility=hidden -fPIE -pthread -g -msse4.2 -fno-strict-aliasing "
          "-flto=thin -MD -MT a.o -MF a.o.d -x c++")),
      "");
}

TEST(Allowlist, StopsWhatIsKnownToChangeTheResult) {
  for (const std::string& flag : split(
           "-ffp-contract=fast -ffast-math -Ofast -fprofile-sample-use=a -fprofile-instr-generate "
           "-fprofile-list=a -fprofile-function-groups=2 --coverage -fsanitize=address "
           "-frecord-command-line -grecord-command-line -fembed-bitcode -ffat-lto-objects "
           "-Wmisexpect -Werror=misexpect -Rpass=inline -fsave-optimization-record -gsplit-dwarf "
           "-fmodules -fwhole-program-vtables -MMD -S -E -Wp,-DA,-MD,x",
           ' '))
    EXPECT_EQ(obstacle_to_halves(compile_with(flag)), "flag:" + split(split(flag, '=')[0], ',')[0]);
  EXPECT_EQ(obstacle_to_halves(compile_with("-mllvm -use-ctx-profile=a")), "flag:-mllvm");
  EXPECT_EQ(obstacle_to_halves(compile_with("-mllvm -enable-vtable-value-profiling")),
            "flag:-mllvm");
  EXPECT_EQ(obstacle_to_halves(compile_with("b.cpp")), "unusual-command");
  EXPECT_EQ(obstacle_to_halves(compile_with("-x assembler")), "other-language");
}

TEST(Respelling, IceccGetsInstrumentationButNoProfile) {
  const auto respelled = [](const std::string& flag) {
    return join(command_through({"icecc"}, identify_launcher({"/bin/icecc"}), compile_with(flag)),
                " ");
  };
  EXPECT_EQ(respelled("-fprofile-generate"),
            "icecc clang++ -Xclang -fprofile-instrument=llvm -o a.o -c a.cpp");
  EXPECT_EQ(respelled("-fprofile-use=p"), "icecc clang++ -fprofile-use=p -o a.o -c a.cpp");
}

TEST(IncludeScanner, CommonIdiomsNeedNoPreprocessor) {
  const IncludeScan scan = scan_includes(
      "#ifndef __has_include\n# define __has_include(x) 0\n#endif // __has_include\n"
      "#if defined(__has_include) && __has_include_next(<a.h>)\n#include\"b.h\"\n#endif\n"
      "#define HAS_C __has_include(<c.h>)\n// #include it first; the import is embedded\n");
  EXPECT_EQ(scan.tested, (Strings{"a.h", "c.h"}));
  EXPECT_EQ(scan.quoted, Strings{"b.h"});
  EXPECT_FALSE(scan.opaque || scan.computed_include);
}

TEST(IncludeScanner, ACompilersOwnSourceOnlyTalksOfTests) {
  EXPECT_FALSE(scan_includes("Name* Ident__has_embed; // __has_embed\n"
                             "  /// Reads '__has_embed(\"path\")' or __has_include(NAME).\n")
                   .opaque);
}

TEST(IncludeScanner, GivesUpOnWhatOnlyThePreprocessorKnows) {
  for (const char* text :
       {"#if __has_include(NAME)", "#define HAS \\\n  __has_include\n",
        "#define HAS __has_include(\"a.h\")", "#if __has_include \\\n(<a.h>)",
        "#if __has_embed(\"a\")", "#if __has_embed (NAME)", "#define HAS __has_embed\n",
        "#if /*\n// */ __has_embed(<a>)", " # import \"a.h\""})
    EXPECT_TRUE(scan_includes(text).opaque) << text;
}

TEST(Formats, DepfilesReadBack) {
  EXPECT_TRUE(rc::check([] {
    const auto name = rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a/ #$:"))));
    const auto files = *rc::gen::container<Strings>(name);
    RC_ASSERT(read_depfile(format_depfile("a.o", files)) == files);
  }));
}

TEST(Formats, EntriesReadBackUnlessDamaged) {
  EXPECT_TRUE(rc::check([](const Strings& files, const std::string& bitcode, bool opaque) {
    std::string bytes =
        encode_entry("key", {.inputs = {.files = files, .opaque = opaque}, .bitcode = bitcode});
    const ParseEntry entry =
        decode_entry("key", bytes).value_or(ParseEntry{.bitcode = bitcode + "?"});
    RC_ASSERT(entry.inputs.files == files && entry.inputs.opaque == opaque);
    RC_ASSERT(entry.bitcode == bitcode);
    RC_ASSERT(!decode_entry("another key", bytes));
    const auto place = *rc::gen::inRange<std::size_t>(0, bytes.size());
    RC_ASSERT(!decode_entry("key", bytes.substr(0, place)));
    bytes[place] ^= 4;
    RC_ASSERT(!decode_entry("key", bytes));
  }));
}

} // namespace
} // namespace pgo_build::test
