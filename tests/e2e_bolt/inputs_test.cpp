// Links and debug info that BOLT cannot take as they are.
#include "harness/shipped.hpp"
#include "pgo_build/support/dwarf.hpp"

namespace pgo_build::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class BoltInput : public testing::Test {
protected:
  BoltInput() { project.pipeline(R"({"pgo": "none", "bolt": "instrument"})"); }

  Project project{22};
  fs::path final = project.out / "final";
};

TEST_F(BoltInput, AnIfuncAnUnlistedLibraryAndAStripAfterTheLink) {
  split_into_library(project, "SHARED", R"(target_link_options(app PRIVATE -fuse-ld=bfd)
add_custom_command(TARGET work POST_BUILD COMMAND ${CMAKE_STRIP} $<TARGET_FILE:work>))");
  project.edit("main.c", "int main", R"(__attribute__((target_clones("default", "avx2")))
unsigned cloned(unsigned value) { return work(value); }
int main)");
  // GNU ld orders the PLT by a hash of the names, and some of these come after the ifunc.
  project.edit("main.c", "total += work(left);", R"(total += cloned(left);
  fflush(stdout), fputs(getenv("NO_SUCH_NAME") ? "?" : "", stderr), srand(rand());)");
  project.pipeline(R"({"targets": ["app"]})");
  EXPECT_EQ(project.succeed().warnings(), "");
  EXPECT_EQ(printed(final / "bin/app"), sum_for_1000);
  EXPECT_TRUE(is_bolted(final / "bin/app"));
  EXPECT_TRUE(is_bolted(final / "lib/libwork.so"));
  EXPECT_TRUE(has_section(final / "bin/app", ".symtab"));
  EXPECT_FALSE(has_section(final / "lib/libwork.so", ".symtab"));

  fs::rename(project.out / "bolt_profile", project.scratch / "stored");
  project.succeed({"--use-bolt-profile", project.scratch / "stored"});
  EXPECT_TRUE(is_bolted(final / "lib/libwork.so"));
}

TEST_F(BoltInput, AStaticLibraryAloneIsRefusedBeforeItIsBuiltButAutoGoesOnWithoutBolt) {
  split_into_library(project, "STATIC", "");
  project.pipeline(R"({"targets": ["work"], "helpers": ["app"], "pgo": "ir"})");
  EXPECT_TRUE(ends_with(project.run(), 2, {"no target is a program"}));
  EXPECT_FALSE(fs::exists(project.out / "instrumented/libwork.a"));

  const Ran ran = project.succeed({"--bolt=auto"});
  EXPECT_THAT(ran.warnings(), HasSubstr("going on without BOLT"));
  EXPECT_EQ(ran.report["shipped"], "pgo");
  EXPECT_TRUE(fs::exists(final / "lib/libwork.a"));
}

TEST_F(BoltInput, DebugInfoStaysRightOrIsRefused) {
  project.cmake(R"(foreach(form gz gsplit-dwarf gdwarf64)
  add_executable(${form} main.c)
  target_compile_options(${form} PRIVATE -g -${form})
endforeach()
target_link_options(gz PRIVATE -gz))");
  EXPECT_TRUE(ends_with(project.run({"--target=gdwarf64", "--train=${target:gdwarf64} 9"}), 2,
                        {"BOLT damages 64-bit debug info"}));
  project.pipeline(R"({"targets": ["gz", "gsplit-dwarf"], "train": [{"shell":
    "${target:gz} 9; ${target:gsplit-dwarf} 9"}]})");
  EXPECT_THAT(project.succeed().warnings(), Not(HasSubstr("debug")));
  EXPECT_TRUE(read_dwarf(final / "bin/gz").compressed);
  EXPECT_FALSE(read_dwarf(final / "bin/gsplit-dwarf").split);
  for (const char* name : {"bin/gz", "bin/gsplit-dwarf"})
    EXPECT_THAT(output_of({.args = {llvm_tool(22, "llvm-nm"), "-l", final / name}}),
                testing::ContainsRegex("T work\t[^\n]*main.c:4"));
}

TEST_F(BoltInput, AStaticProgramIsRefusedBeforeItIsBuiltUnlessItIsSampled) {
  project.cmake("add_executable(app main.c)\ntarget_link_libraries(app -static)");
  EXPECT_TRUE(ends_with(project.run(), 2, {"--bolt=perf"}));
  EXPECT_FALSE(fs::exists(project.out / "optimized/app"));
  project.edit("pgo-build.json", "1000", "40000000");
  project.succeed({"--bolt=perf"});
  EXPECT_TRUE(is_bolted(final / "bin/app"));
  EXPECT_EQ(printed(final / "bin/app"), sum_for_1000);
}

TEST_F(BoltInput, GoldWorksUnlessItCollectsSections) {
  project.cmake("add_executable(app main.c)\n"
                "target_link_options(app PRIVATE -fuse-ld=gold LINKER:-O1,--gc-sections)");
  EXPECT_TRUE(ends_with(project.run(), 2, {"--gc-sections, and gold"}));
  project.edit("CMakeLists.txt", ",--gc-sections", "");
  project.succeed();
  EXPECT_TRUE(is_bolted(final / "bin/app"));
  EXPECT_EQ(printed(final / "bin/app"), sum_for_1000);
}

TEST_F(BoltInput, ALibraryWhoseStaticTwinIsTrainedShipsWithoutBolt) {
  split_into_library(project, "STATIC", "add_library(twin SHARED work.c)");
  project.pipeline(R"({"targets": ["twin"], "helpers": ["app"]})");
  const Ran ran = project.succeed();
  EXPECT_THAT(ran.warnings(), HasSubstr("\"twin\", so it ships without BOLT"));
  EXPECT_EQ(ran.report["shipped"], "plain");
}

TEST_F(BoltInput, AStaleProfileIsMatchedToChangedCodeOnlyWhenThatIsAskedFor) {
  write_lopsided_program(project);
  project.succeed({"--bolt-infer-stale"});
  const fs::path stored = project.scratch / "stored";
  fs::rename(project.out / "bolt_profile", stored);
  project.edit("main.c", "  if (mode == 1) {", "  if (seen == 77) note(5);\n  if (mode == 1) {");
  EXPECT_TRUE(ends_with(project.run({"--use-bolt-profile", stored}), 1, {"stale"}));
  project.succeed({"--use-bolt-profile", stored, "--bolt-infer-stale"});
  EXPECT_THAT(read_file(project.out / "logs/bolt.optimize.log"),
              HasSubstr("inferred profile for 1"));
  EXPECT_EQ(printed(final / "bin/app"), printed(project.out / "optimized/app"));
  fs::remove(stored / "app.yaml");
  EXPECT_TRUE(ends_with(project.run({"--use-bolt-profile", stored, "--bolt-infer-stale"}), 2,
                        {"app.yaml"}));
}

} // namespace
} // namespace pgo_build::test
