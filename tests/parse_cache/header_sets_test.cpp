// The headers that pgo-build-cc precompiles unasked are used only where they change nothing.
#include "workbench.hpp"

#include <algorithm>
#include <list>

namespace pgo_build::test {
namespace {

class HeaderSets : public Workbench {
protected:
  HeaderSets() {
    env["PGO_BUILD_CC_HEADERS"] = scratch.write("sets.txt", "# best first\nbig.h large.h\nbig.h\n");
    write_big("");
    scratch.write("include/large.h", "#pragma once\nint registers();\nint option = registers();\n");
    write_main("");
  }

  void write_big(const std::string& more) const {
    scratch.write("include/big.h", "#pragma once\n#include <stddef.h>\n"
                                   "#ifndef LEVEL\n#define LEVEL 1\n#endif\n"
                                   "struct Pair { char a; size_t b; };\n"
                                   "template <class T> T twice(T x) { return x + x; }\n"
                                   "inline int big() { return twice(LEVEL) + sizeof(Pair); }\n" +
                                       more);
  }
  void write_main(const std::string& before, const std::string& after = "") const {
    scratch.write("src/main.cpp", "#include \"value.h\"\n" + before + "#include \"big.h\"\n" +
                                      after + "int main() { return big() + VALUE; }\n");
  }
  /// The precompiled headers, or with no extension, their entries.
  [[nodiscard]] Paths headers(const std::string& extension = ".pch") const {
    Paths files = files_under(scratch / "cache/headers/entries-1");
    std::erase_if(files, [&](const fs::path& file) { return file.extension() != extension; });
    return files;
  }
};

TEST_F(HeaderSets, StagesShareTheParseAndLibrariesTheHeader) {
  for (const int each : {19, 22}) {
    version = each;
    fs::remove_all(scratch / "cache");
    env["PGO_BUILD_CC_LTO"] = "thin";
    EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "parsed precompiled");
    EXPECT_EQ(outcome("optimized", {"-flto=thin"}), "reused");
    const fs::path header = headers().at(0);
    fs::create_hard_link(header, scratch / "cache/first");
    fs::last_write_time(scratch / "include/big.h", {});
    EXPECT_EQ(outcome("instrumented", {"-I", scratch / "library"}), "parsed precompiled");
    EXPECT_THAT(headers(), testing::ElementsAre(header));
    EXPECT_TRUE(fs::equivalent(header, scratch / "cache/first")) << "it was made again";
  }
}

TEST_F(HeaderSets, ASourceGetsNoHeaderThatItDoesNotInclude) {
  EXPECT_THAT(compare("stage", {"-g"}).object, testing::Not(testing::HasSubstr("registers")));
  write_main("", "#include <large.h>\n");
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
  scratch.write("src/main.cpp", sample_program);
  EXPECT_EQ(outcome("stage"), "parsed");
}

TEST_F(HeaderSets, WhatComesBeforeTheIncludeCounts) {
  const std::vector<std::pair<std::string, std::string>> surroundings{
      {"#define LEVEL 2\n", ""},
      {"#ifdef LEVEL\nint early;\n#endif\n", ""},
      {"#pragma pack(1)\n", ""},
      {"#pragma pack(push, 1)\n", "#pragma pack(pop)\n"},
      {"namespace {\n", "}\n"}};
  for (const auto& [before, after] : surroundings) {
    write_main(before, after);
    EXPECT_EQ(outcome("stage"), "parsed") << before;
  }
  write_main("#define DEBUG_TYPE \"unused\"\nconst char* open = \"{\";\n");
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
}

TEST_F(HeaderSets, AFailureIsParsedWithoutAndRemembered) {
  write_main("template <class T> T twice(T);\ntemplate <> int twice(int) { return 9; }\n");
  EXPECT_EQ(outcome("one"), "parsed");
  EXPECT_EQ(outcome("two"), "reused");
  write_big("inline Early needs_the_source() { return {}; }\n");
  write_main("struct Early {};\n");
  EXPECT_EQ(outcome("one"), "parsed");
}

TEST_F(HeaderSets, EditsAndShadowsAreNoticed) {
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
  write_big("#undef VALUE\n#define VALUE 8\n");
  EXPECT_EQ(outcome("stage"), "parsed");
  write_big("#define MORE 1\n");
  write_main("", "int more = MORE;\n");
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
  write_big("#define MORE 2\n");
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
  scratch.write("stage/generated/big.h", "#pragma once\n#define MORE 3\nint big();\n");
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
}

TEST_F(HeaderSets, ADamagedOrEvictedFileIsMadeAgain) {
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
  int library = 0;
  for (const fs::path& file : {headers().at(0), headers("").at(0)}) {
    const std::string whole = read_file(file);
    for (const std::string& damaged :
         {whole.substr(0, whole.size() - 1), whole + "more", std::string()}) {
      if (damaged.empty())
        fs::remove(file);
      else
        write_file(file, damaged);
      EXPECT_EQ(outcome("stage", {"-I" + std::to_string(++library)}), "parsed precompiled");
      // A header records the flags that it was made with, so a new one differs from `whole` too.
      EXPECT_TRUE(fs::exists(file) && read_file(file) != damaged) << file;
    }
  }
}

TEST_F(HeaderSets, AHeaderIsUsedOnlyWithItsOwnEntry) {
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
  const fs::path first = headers().at(0);
  const std::string outdated = read_file(first);
  write_main("", "int more = MORE;\n");
  write_big("#define MORE 1\n");
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
  for (const fs::path& header : headers())
    write_file(header, outdated);
  EXPECT_EQ(outcome("stage", {"-Iother"}), "parsed precompiled");
}

TEST_F(HeaderSets, AHeaderThatTheCacheCannotHoldIsStillUsed) {
  scratch.write("cache/headers/entries-1", "not a folder");
  EXPECT_EQ(outcome("stage"), "parsed precompiled");
}

TEST_F(HeaderSets, WarningsOfTheHeaderAreShownForEachSource) {
  write_big("inline void idle() { int unused; }\n");
  write_main("", "void also() { int spare; }\n");
  for (const char* library : {"-Ione", "-Itwo"}) {
    const CompileOutput output = run(launcher_command("stage", {"-Wall", library}));
    EXPECT_EQ(output.outcome, "parsed precompiled");
    EXPECT_THAT(output.errors, testing::ContainsRegex("'unused'.*'spare'.*\n2 warnings generated"));
  }
}

TEST_F(HeaderSets, CompilesThatStartTogetherPrecompileOnce) {
  const fs::path spy = scratch.write(
      "bin/clang++", "#!/bin/sh\necho \"$*\" >>'" + (scratch / "calls").string() + "'\nexec " +
                         llvm_tool(version, driver).string() + " \"$@\"\n");
  fs::permissions(spy, fs::perms::owner_all);
  env["PGO_BUILD_CC_COMPILER_DIR"] = spy.parent_path();
  std::list<Process> racers;
  for (const std::string name : {"a", "b", "c"}) {
    Command command = launcher_command("stage", {"-I" + name});
    command.args[1] = spy;
    std::ranges::replace(command.args, std::string("main.o"), name + ".o");
    racers.emplace_back(command, ProcessOptions());
  }
  for (Process& racer : racers)
    ASSERT_TRUE(racer.wait_for(Seconds(300)) && racer.status().ok());
  EXPECT_THAT(split(read_file(scratch / "stats"), '\n'), testing::Each("parsed precompiled"));
  EXPECT_THAT(split(read_file(scratch / "calls"), '\n'),
              testing::Contains(testing::HasSubstr("c++-header")).Times(1));
}

} // namespace
} // namespace pgo_build::test
