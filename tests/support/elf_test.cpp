// What is read from real ELF files, and written into them.
#include "harness/scratch.hpp"
#include "pgo_build/support/dwarf.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/version.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

fs::path link_with_gcc(const Scratch& scratch, const std::string& code, const Strings& flags) {
  Command command{.args = {"gcc", scratch.write("main.c", code), "-o", "linked"},
                  .cwd = scratch.path()};
  append(command.args, flags);
  output_of(command);
  return scratch / "linked";
}

TEST(Elf, TheLeastGlibcIsTheLatestVersionThatASymbolNeeds) {
  const Scratch scratch;
  const std::string code = "#define _GNU_SOURCE\n#include <stdio.h>\n#include <unistd.h>\n"
                           "int f(void) { return puts(\"\") + gettid(); }";
  const ElfInfo info =
      read_elf(link_with_gcc(scratch, code, {"-shared", "-fPIC", "-Wl,-soname,libf.so.1"}));
  EXPECT_EQ(info.least_glibc, "2.30");
  EXPECT_EQ(info.soname, "libf.so.1");
  EXPECT_EQ(read_elf(link_with_gcc(scratch, "int main() {}", {"-static"})).least_glibc, "");
  EXPECT_EQ(later_version("2.4", "2.17"), "2.17");
}

TEST(Dwarf, TellsEachFormApart) {
  const Scratch scratch;
  const auto form = [&](const Strings& flags) {
    const DwarfInfo info = read_dwarf(link_with_gcc(scratch, "int main() {}", flags));
    return std::to_string(info.version) + (info.compressed ? " compressed" : "") +
           (info.wide ? " wide" : "") + (info.split ? " split" : "");
  };
  EXPECT_EQ(form({}), "0");
  EXPECT_EQ(form({"-gdwarf-4"}), "4");
  EXPECT_EQ(form({"-gdwarf-4", "-gsplit-dwarf"}), "4 split");
  EXPECT_EQ(form({"-gdwarf-5", "-gsplit-dwarf"}), "5 split");
  EXPECT_EQ(form({"-g", "-gdwarf64"}), "0 wide");
  EXPECT_EQ(form({"-g3", "-gz"}), "0 compressed");
}

} // namespace
} // namespace pgo_build::test
