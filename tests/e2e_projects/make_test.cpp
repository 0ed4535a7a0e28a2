// Makefiles and configure scripts, as projects write them.
#include "harness/background.hpp"
#include "harness/shipped.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/hash.hpp"

#include <csignal>
#include <elf.h>
#include <fmt/format.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The names, dates and contents of all that a folder holds.
std::string state_of(const fs::path& folder) {
  std::string state;
  for (const fs::path& file : files_under(folder))
    state += fmt::format("{} {} {}\n", file.string(),
                         fs::last_write_time(file).time_since_epoch().count(), hash_file(file));
  return state;
}

/// It sets its compiler and flags, recurses, runs a generator that it compiles and links in one
/// command, forgets its headers and its library, deletes an object, and has no install rule.
void write_careless_project(const Project& project) {
  project.write("Makefile", "CC = gcc\nCFLAGS = -O2 -I$(CURDIR)/lib\nexport CC\n"
                            "app: main.c table.h | lib/libwork.a\n"
                            "\t$(CC) $(CFLAGS) -o$@ main.c -Llib -lwork\n"
                            "lib/libwork.a:\n\t$(MAKE) -C lib\n"
                            "table.h:\n\t$(CC) -O2 gen.c -o gen && ./gen > $@\n"
                            "clean:\n\trm -f app gen table.h\n"
                            "distclean: clean\n\trm -f lib/*.a lib/*.o\n");
  project.write("lib/Makefile", "libwork.a: work.c other.c\n\t$(CC) -O2 -c work.c other.c\n"
                                "\tar rcs $@ work.o other.o\n\trm other.o\n");
  project.write("lib/offset.h", "#define OFFSET 3\n");
  project.write("lib/other.c", "unsigned other(unsigned value) { return value; }\n");
  project.write("lib/work.c", "#include \"offset.h\"\nunsigned other(unsigned);\n"
                              "unsigned work(unsigned v) { return other(v) * v + OFFSET; }\n");
  project.write("gen.c", "int puts(const char*);\nint main(void) { puts(\"#define FIRST 0\"); }\n");
  project.edit(
      "main.c",
      "__attribute__((noinline)) unsigned work(unsigned value) { return value * value + 3; }",
      "#include \"table.h\"\nunsigned work(unsigned value);");
  project.edit("main.c", "total = 0", "total = FIRST");
}

class CarelessMakefile : public testing::TestWithParam<const char*> {};

TEST_P(CarelessMakefile, GetsItsWholeProfileAndARerunEqualsAFreshRun) {
  const Project project(Builder::Make);
  write_careless_project(project);
  output_of({.args = {"make"}, .cwd = project.source});
  project.edit("lib/offset.h", "3", "4");
  const std::string before = state_of(project.source);
  const Strings args{"--compiler", GetParam(), "--lto=thin", "--bolt=instrument"};
  const Ran first = project.succeed(args);
  const fs::path app = project.out / "final/bin/app";
  EXPECT_EQ(first.warnings(), "");
  EXPECT_EQ(first.report["profile_applied"], 1.0);
  EXPECT_EQ(printed(app, "1"), "5\n");
  EXPECT_TRUE(is_bolted(app));
  EXPECT_EQ(state_of(project.source), before);
  EXPECT_THAT(project.succeed(args).ran(), ElementsAre());

  project.edit("lib/offset.h", "4", "5");
  project.edit("gen.c", "FIRST 0", "FIRST 10");
  project.succeed(args);
  EXPECT_EQ(printed(app, "1"), "16\n");
}

INSTANTIATE_TEST_SUITE_P(With, CarelessMakefile, testing::Values("gcc", "clang-19"),
                         [](const auto& info) { return std::string(info.param).substr(0, 5); });

/// Returns a compiler that notes each compile in the scratch folder's file "compiles".
fs::path write_counting_compiler(const Project& project) {
  return write_script(
      project, "bin/gcc",
      fmt::format("case \" $* \" in *' -c '*) echo \"$*\" >> '{}' ;; esac\nexec {} \"$@\"",
                  (project.scratch / "compiles").string(), find_program("gcc").string()));
}

Strings compiled_since(const Project& project) {
  Strings sources;
  for (const std::string& word :
       split(replace_all(read_file(project.scratch / "compiles"), "\n", " "), ' '))
    if (word.ends_with(".c"))
      sources.push_back(word);
  write_file(project.scratch / "compiles", "");
  return sources;
}

TEST(Makefile, CompilesOnlyWhatChangedAfterAnEditOrAKill) {
  const Project project(Builder::Make);
  const fs::path gate = project.scratch / "gate";
  const fs::path outside = project.scratch.write("include/offset.h", "#define OFFSET 3\n");
  project.write(
      "Makefile",
      fmt::format(
          "CFLAGS = -O2 -Inear -I{0}\napp: main.o half.h work.o\n\t$(CC) -o $@ main.o work.o\n"
          "half.h: main.o\n\t: > $@; test -e {1} || {{ touch {1}; sleep 600; }}\n"
          "\techo '#define ONE 1' > $@\nwork.o: half.h\n",
          outside.parent_path().string(), gate.string()));
  project.write(
      "main.c",
      "#include <stdio.h>\nint work(void);\nint main(void) { printf(\"%d\\n\", work()); }\n");
  project.write(
      "work.c",
      "#include \"half.h\"\n#include <offset.h>\nint work(void) { return ONE + OFFSET; }\n");
  const Strings args{"--pgo=none", "--compiler", write_counting_compiler(project)};
  BackgroundRun killed(project, args);
  ASSERT_TRUE(killed.wait_until([&] { return fs::exists(gate); }));
  killed.signal(SIGKILL);
  killed.finish();
  EXPECT_THAT(compiled_since(project), ElementsAre("main.c"));

  const auto rebuilt = [&] {
    project.succeed(args);
    return printed(project.out / "final/bin/app") + join(compiled_since(project), " ");
  };
  EXPECT_EQ(rebuilt(), "4\nwork.c");
  write_file(outside, "#define OFFSET 4\n");
  EXPECT_EQ(rebuilt(), "5\nwork.c");
  project.write("near/offset.h", "#define OFFSET 5\n");
  EXPECT_EQ(rebuilt(), "6\nwork.c");
  project.write("README", "It changes no compile.\n");
  EXPECT_EQ(rebuilt(), "6\n");
}

TEST(Makefile, WhatGoesPastTheWrapperStopsTheRunOrIsListed) {
  const Project project(Builder::Make);
  const std::string gcc = find_program("gcc");
  project.write("Makefile", "CC = " + gcc + "\napp: main.c\n\t$(CC) -O2 -o $@ $^\n");
  EXPECT_TRUE(ends_with(project.run(), 1, {"its link did not pass through pgo-build"}));
  project.succeed({"-D", "CC=cc"});
  project.write("Makefile", "app: main.c\n\t" + gcc + " -fPIC -O2 -c main.c\n\tcc -o $@ main.o\n");
  EXPECT_TRUE(ends_with(project.run(), 1, {"none of the code of \"app\""}));
  EXPECT_THAT(project.run({"--target=ap", "--train=true"}).err, HasSubstr("did you mean \"app\""));

  project.write("vendor/v.c", "int vendor(void) { return 0; }\n");
  output_of({.args = {"sh", "-c", "gcc -fPIC -c v.c && ar rc libv.a v.o && rm v.o v.c"},
             .cwd = project.source / "vendor"});
  project.write("own/skip.c", "int skip(void) { return 0; }\n");
  project.write(
      "Makefile",
      "app: main.c\n\tcc -O2 -o $@ main.c own/skip.c vendor/libv.a\nclean:\n\trm -f app\n");
  const Ran ran = project.succeed({"--uninstrumented=own"});
  EXPECT_EQ(ran.report["uninstrumented"],
            Json({project.source / "own/skip.c", project.source / "vendor/libv.a"}));
  EXPECT_THAT(ran.warnings(), HasSubstr("no profile reaches libv.a, "));
}

TEST(Makefile, IsToldOfMissingOptimizationAndAnInstallRuleThatIgnoresDestdir) {
  const Project project(Builder::Make);
  const fs::path live = project.scratch / "live";
  project.write("Makefile",
                "app: main.c\n\tcc $(CFLAGS) -o $@ $^\ninstall: app\n\tinstall -D app " +
                    live.string() + "/app\n");
  const Ran ran = project.succeed({"--pgo=none"});
  EXPECT_THAT(ran.warnings(), HasSubstr("without optimization"));
  EXPECT_THAT(ran.warnings(), HasSubstr("ignores DESTDIR"));
  EXPECT_FALSE(fs::exists(live));

  project.write("Makefile",
                "PREFIX ?= /usr/local\napp: main.c\n\tcc $(CFLAGS) -o $@ $^\ninstall: app\n"
                "\tinstall -Ds app $(DESTDIR)$(PREFIX)/sbin/app\n"
                "check: app\n\ttest `./app 1000` = 333836500\n");
  project.pipeline(R"({"train": [{"test": []}]})");
  EXPECT_EQ(
      project.succeed({"-D", "CFLAGS=-O2", "--bolt=instrument", "--check-target=check"}).warnings(),
      "");
  EXPECT_TRUE(is_bolted(project.out / "final/sbin/app"));
  EXPECT_FALSE(has_section(project.out / "final/sbin/app", ".symtab"));
}

TEST(Makefile, InAFolderOfACheckoutReadsItsSiblingsAndItsGitState) {
  Project project(Builder::Make);
  const fs::path top = project.source;
  project.write("src/Makefile",
                "app: ../main.c\n\tcc -O2 -DV=\\\"`git describe --dirty`\\\" -o $@ $^\n");
  project.write("main.c", "int puts(const char*);\nint main(void) { puts(V); }\n");
  commit_all(top);
  git(top, {"tag", "-am", "A release", "v7"});
  const std::string before = state_of(top);
  project.source /= "src";
  project.succeed({"--target=app", "--train=${target:app}"});
  EXPECT_EQ(printed(project.out / "final/bin/app"), "v7\n");
  EXPECT_EQ(state_of(top), before);
}

TEST(Configure, OfTheProjectsOwnSeesNoFlagsAndNeverReachesTheUsersBuild) {
  const Project project(Builder::Make);
  fs::remove(project.source / "Makefile");
  project.write("configure", R"sh(echo 'int main(void) { return 0; }' > try.c
$CC -o try try.c && ! grep -q __llvm_prf try || exit 9
printf 'app: main.o\n\t%s -o $@ $^\nCFLAGS = -O2 -DLEVEL=%s\nclean:\n\trm -f %s/*.o %s/app\n' \
  "$CC" "$LEVEL" "$PWD" "$PWD" > Makefile
)sh");
  project.edit("main.c", "+ 3", "+ LEVEL");
  output_of({.args = {"sh", "-c", "CC=gcc LEVEL=1 sh configure && make"}, .cwd = project.source});
  const std::string before = state_of(project.source);
  EXPECT_EQ(project.succeed({"-D", "LEVEL=3"}).report["profile_applied"], 1.0);
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
  EXPECT_EQ(state_of(project.source), before);
}

void write_autotools_project(const Project& project) {
  fs::remove(project.source / "Makefile");
  project.write("configure.ac", "AC_INIT([story], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
                                "LT_INIT([disable-static])\n"
                                "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
  project.write("Makefile.am", "bin_PROGRAMS = app\napp_SOURCES = main.c\napp_LDADD = libwork.la\n"
                               "lib_LTLIBRARIES = libwork.la\nlibwork_la_SOURCES = work.c\n");
  project.write("work.c", "unsigned work(unsigned value) { return value * value + 3; }\n");
  project.edit("main.c", " { return value * value + 3; }", ";");
}

TEST(Autotools, WithLibtoolAndCxxShipsABoltedLibraryThatMoves) {
  const Project project(Builder::Make);
  write_autotools_project(project);
  project.edit("configure.ac", "AC_PROG_CC", "AC_PROG_CC\nAC_PROG_CXX");
  project.edit("Makefile.am", "work.c", "work.cpp");
  project.write("work.cpp", "extern \"C\" " + read_file(project.source / "work.c"));
  const Ran ran = project.succeed({"--compiler=gcc", "--bolt=instrument", "--prefix=/opt/story"});
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_FALSE(fs::exists(project.source / "configure"));
  fs::rename(project.out / "final", project.scratch / "moved");
  fs::remove_all(project.out);
  EXPECT_EQ(printed(project.scratch / "moved/bin/app"), sum_for_1000);
  EXPECT_TRUE(is_bolted(project.scratch / "moved/lib/libwork.so"));
}

TEST(Autotools, CrossCompilesForItsHost) {
  const Project project(Builder::Make);
  write_autotools_project(project);
  const Ran ran = project.succeed({"--compiler=aarch64-linux-gnu-gcc",
                                   "--configure-arg=--host=aarch64-linux-gnu",
                                   "--emulator=qemu-aarch64 -L /usr/aarch64-linux-gnu"});
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_EQ(read_elf(project.out / "final/bin/app").machine, unsigned{EM_AARCH64});
}

TEST(Makefile, IsSetUpByInitAndTakesTheFlagsOfItsExport) {
  const Project project(Builder::Make);
  fs::remove_all(project.source);
  fs::copy(checkout_path("examples/words"), project.source);
  const Ran init = run_program(
      {.args = {built_program("pgo-build"), "init", "--train=${target:words} < words.c"},
       .cwd = project.source});
  EXPECT_THAT(init.out, HasSubstr("for words."));
  for (const char* compiler : {"gcc", "clang-19"}) {
    project.succeed({"--compiler", compiler, "--export", project.source / "pgo"});
    output_of({.args = {"sh", "-c", fmt::format("make -B CC=\"{} $(sh pgo/flags.sh)\"", compiler)},
               .cwd = project.source});
    EXPECT_EQ(instructions_of(project.source / "words"),
              instructions_of(project.out / "final/bin/words"));
    const Ran stored =
        project.succeed({"--compiler", compiler, "--use-profile", project.source / "pgo"});
    EXPECT_EQ(stored.report["profile_applied"], 1.0);
  }
}

TEST(Makefile, IsTunedAndGetsTheAllocatorInItsProgram) {
  const Project project(Builder::Make);
  project.pipeline(R"({"benchmark": [{"run": ["${target:app}", "9"]}], "pgo": "ir", "lto": "thin",
                       "bolt": "off", "make": {"cflags": ["-finline"]}, "non_pie": true})");
  project.edit("Makefile", "-O3", "-O2");
  const Ran ran = project.succeed({"--tune", "--benchmark-time=0.05"});
  Strings names;
  for (const Json& variant : ran.report["variants"])
    names.push_back(variant["name"].get<std::string>() +
                    (variant.value("dropped", Json()).is_string() ? " dropped" : ""));
  EXPECT_THAT(names, ElementsAre("baseline", "pgo", "O3"));
  project.succeed({"--allocator=jemalloc", "--no-benchmark"});
  EXPECT_THAT(output_of({.args = {"nm", project.out / "final/bin/app"}}), HasSubstr(" T mallctl"));
}

} // namespace
} // namespace pgo_build::test
