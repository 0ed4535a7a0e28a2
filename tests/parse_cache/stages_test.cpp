// Stages share one parse, and each gets what a direct compile would give it.
#include "workbench.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

class Stages : public Workbench, public testing::WithParamInterface<int> {
protected:
  Stages() { version = GetParam(); }
};

TEST_P(Stages, AllShareOneParse) {
  const std::string profile = train();
  EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "parsed");
  EXPECT_EQ(outcome("continuous", {"-fprofile-generate=raw", "-fprofile-update=atomic", "-mllvm",
                                   "-runtime-counter-relocation", "-mllvm", "-disable-vp",
                                   "-Xclang", "-mllvm", "-Xclang", "-vp-counters-per-site=6"}),
            "reused");
  EXPECT_EQ(outcome("cs", {"-fprofile-use=" + profile, "-fcs-profile-generate=raw"}), "reused");
  EXPECT_EQ(outcome("optimized", {"-fprofile-instr-use=" + profile, "-Wno-error=backend-plugin",
                                  "-mllvm", "-pgso=false", "-flto=thin", "-fno-lto"}),
            "reused");
  EXPECT_EQ(outcome("baseline"), "reused");
}

TEST_P(Stages, AParseForLtoServesStagesWithoutIt) {
  scratch.write("include/value.h", "struct Base { virtual int get(); };\n"
                                   "int Base::get() { return 7; }\n"
                                   "Base* base = new Base;\n#define VALUE base->get()\n");
  const std::string use = "-fprofile-use=" + train();
  for (const std::string lto : {"thin", "full"}) {
    env["PGO_BUILD_CC_LTO"] = lto;
    EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "parsed");
    // The profile comes from a build without LTO, and a mismatch would be an error here.
    const CompileOutput optimized =
        compare("optimized", {use, "-flto=" + lto, "-Werror=backend-plugin"});
    EXPECT_EQ(optimized.outcome, "reused");
    EXPECT_TRUE(optimized.status.ok());
    EXPECT_EQ(outcome("baseline"), "reused");
  }
}

TEST_P(Stages, NotesAreTheSameCachedOrNot) {
  const std::string profile = train();
  const std::string use = "-fprofile-use=" + profile;
  const std::string notes = compare("optimized", {use}).notes;
  const Strings lines = split(notes, '\n');
  ASSERT_THAT(lines, testing::UnorderedElementsAre("pgo-build notes 1", source.string(),
                                                   testing::MatchesRegex("[0-9]+ main"),
                                                   testing::MatchesRegex("[0-9]+ _ZL4stepii")));
  EXPECT_THAT(
      output_of({.args = {llvm_tool(version, "llvm-profdata"), "merge", "--text", profile}}),
      HasSubstr("\n" + split(lines[2], ' ')[0] + "\n"));
  EXPECT_EQ(compare("cs", {use, "-fcs-profile-generate"}).notes, notes);

  env["PGO_BUILD_CC_CACHE"] = "";
  const CompileOutput direct = compare("optimized", {use});
  EXPECT_EQ(direct.outcome, "direct disabled");
  EXPECT_EQ(direct.notes, notes);
  EXPECT_EQ(compare("optimized").notes, "");
}

TEST_P(Stages, WarningsOfBothHalvesAreReplayed) {
  const std::string use = "-fprofile-use=" + train();
  scratch.write("src/main.cpp", "#include \"made.h\"\nint main() { int unused; }\n");
  for (const char* stage : {"instrumented/", "optimized/"})
    scratch.write(stage + std::string("generated/made.h"), "#warning generated\n");
  Strings flags{"-Wall", "-Wno-such-warning", "-fdiagnostics-color"};
  EXPECT_EQ(outcome("instrumented", flags), "parsed");
  flags.push_back(use);
  const CompileOutput optimized = compare("optimized", flags);
  EXPECT_EQ(optimized.outcome, "reused");
  for (const char* part : {"optimized/generated/made.h", "unused", "hash mismatch", "4 warnings"})
    EXPECT_THAT(optimized.errors, HasSubstr(part));
  EXPECT_THAT(optimized.notes, HasSubstr(" main\n"));
}

TEST_P(Stages, FileNamesAndDebugInformationHoldNoOtherStagesFolder) {
  scratch.write("src/main.cpp", "#include <made.h>\nconst char* names[] = {__FILE__, made()};\n");
  for (const char* stage : {"one/", "another/"})
    scratch.write(stage + std::string("generated/made.h"),
                  "template <class T> const char* name(T) { return __PRETTY_FUNCTION__; }\n"
                  "const char* lambda() { return name([] {}); }\n"
                  "const char* made() { return __FILE__; }\n");
  EXPECT_EQ(outcome("one", {"-g"}), "parsed");
  EXPECT_EQ(outcome("another", {"-g"}), "reused");
}

TEST_P(Stages, SymbolsMarkedUsedSurvive) {
  scratch.write("src/main.cpp", "[[gnu::used]] static const char stamp[] = \"release 7\";\n");
  EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "parsed");
  const CompileOutput baseline = compare("baseline");
  EXPECT_EQ(baseline.outcome, "reused");
  EXPECT_THAT(baseline.object, HasSubstr("release 7"));
}

INSTANTIATE_TEST_SUITE_P(Clang, Stages, testing::Values(19, 22));

using Sharing = Workbench;

TEST_F(Sharing, StandardLibraryCodeIsTheSame) {
  scratch.write("src/main.cpp", "#include <stdexcept>\n#include <vector>\n"
                                "int main(int n, char**) { std::vector<int> v(n);\n"
                                "  try { return v.at(3); } catch (std::exception&) {} }\n");
  EXPECT_EQ(outcome("instrumented", {"-g", "-fPIC", "-fprofile-generate"}), "parsed");
  EXPECT_EQ(outcome("baseline", {"-g", "-fPIC"}), "reused");
}

TEST_F(Sharing, CodeThatMayShipKeepsItsMergedVtables) {
  scratch.write("src/main.cpp", "namespace { struct A { virtual void f() {} }; struct B : A {}; }\n"
                                "void* make(int i) { return i ? new A : new B; }\n");
  env["PGO_BUILD_CC_LTO"] = "thin";
  EXPECT_EQ(outcome("instrumented", {"-fno-rtti", "-fprofile-generate"}), "parsed");
  EXPECT_EQ(outcome("optimized", {"-fno-rtti", "-flto=thin"}), "reused");
  EXPECT_EQ(outcome("baseline", {"-fno-rtti"}), "parsed");
}

TEST_F(Sharing, ANewProfileGivesANewObjectFromTheOldParse) {
  const CompileOutput first = compare("optimized", {"-fprofile-use=" + train()});
  const CompileOutput second = compare("optimized", {"-fprofile-use=" + train({"other"})});
  EXPECT_EQ(second.outcome, "reused");
  EXPECT_TRUE(first.object != second.object);
}

TEST_F(Sharing, ASourceInTheBuildFolderServesItsOwnStageAlone) {
  for (const std::string stage : {"one", "another"}) {
    source = scratch.write(stage + "/made.cpp", sample_program);
    EXPECT_EQ(outcome(stage, {"-fprofile-generate"}), "parsed");
    EXPECT_EQ(outcome(stage), "reused");
  }
}

TEST_F(Sharing, TheBuildFolderCountsWhereItReachesTheCode) {
  scratch.write("src/main.cpp", "const char* folder = FOLDER;\n");
  for (const std::string stage : {"one", "another"}) {
    EXPECT_EQ(outcome(stage, {"-DFOLDER=\"" + (scratch / stage).string() + "\""}), "parsed");
    EXPECT_EQ(outcome(stage, {"-DFOLDER=0", "-g",
                              "-fdebug-prefix-map=" + scratch.path().string() + "=/top"}),
              "parsed");
  }
}

TEST_F(Sharing, OtherFlagsOrAnotherCompilerParseAgain) {
  EXPECT_EQ(outcome("stage"), "parsed");
  EXPECT_EQ(outcome("stage", {"-march=native"}), "parsed");
  EXPECT_EQ(outcome("stage", {"-march=native"}), "reused");
  env["PGO_BUILD_CC_COMPILER"] = "rebuilt";
  EXPECT_EQ(outcome("stage"), "parsed");
  env["PGO_BUILD_CC_COMPILER_DIR"] = llvm_tool(22, "clang").parent_path();
  EXPECT_EQ(outcome("stage"), "direct other-compiler");
}

TEST_F(Sharing, ResponseFilesCountByTheirContents) {
  scratch.write("src/main.cpp", "const char* text = TEXT;\n");
  const std::string outer = "@" + scratch.write("outer.rsp", "-Wall\r\n@../inner.rsp").string();
  scratch.write("inner.rsp", R"('-DTEXT="a b\\n"')");
  EXPECT_EQ(outcome("one", {outer}), "parsed");
  EXPECT_EQ(outcome("another", {outer}), "reused");
  scratch.write("inner.rsp", R"(-DTEXT=\"c\")");
  EXPECT_EQ(outcome("another", {outer}), "parsed");
  scratch.write("inner.rsp", "-DTEXT=0 -ffast-math");
  EXPECT_EQ(outcome("another", {outer}), "direct flag:-ffast-math");
}

TEST_F(Sharing, OddPathsSurviveInDepfiles) {
  scratch.write("src/main.cpp", "#include <made.h>\n");
  for (const std::string stage : {"a b#$é", "plain"})
    scratch.write(stage + "/generated/made.h", "int made;\n");
  EXPECT_EQ(outcome("a b#$é"), "parsed");
  EXPECT_EQ(outcome("plain"), "reused");
  EXPECT_EQ(outcome("a b#$é"), "reused");
}

} // namespace
} // namespace pgo_build::test
