// Ordinary set-ups that differ from a developer's terminal, and mistakes that need their own
// advice.
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

TEST(Surroundings, APresetIsReadAsConanAndMultiConfigProjectsWriteIt) {
  const Project project;
  project.cmake("add_executable(app main.c)\ntarget_compile_definitions(app PRIVATE ${LAST})");
  project.edit("main.c", "+ 3", "+ ONE + TWO");
  project.write("conan/chain.cmake", R"(string(APPEND CMAKE_C_FLAGS_INIT " -DONE=1"))");
  project.write("CMakeUserPresets.json", R"({"version": 4, "include": ["conan/presets.json"]})");
  project.write("conan/presets.json", R"({"version": 3, "configurePresets": [
    {"name": "base", "hidden": true, "binaryDir": "${sourceDir}/conan"},
    {"name": "r", "inherits": "base", "generator": "Ninja Multi-Config",
     "toolchainFile": "chain.cmake", "cacheVariables": {"BANNER": "say \"hi\"\nbye",
     "CMAKE_DEFAULT_BUILD_TYPE": "Release", "CMAKE_MAKE_PROGRAM": "make", "LAST": "TWO=2"}}]})");
  project.succeed({"--preset", "r"});
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
}

TEST(Surroundings, ForcedColourHidesNoFailureAndDeadCodeStillLinks) {
  Project project;
  project.env["CLICOLOR_FORCE"] = "1";
  project.write("dead.c", "void absent(void);\nvoid dead(void) { absent(); }\n");
  project.cmake("add_executable(app main.c dead.c)\n"
                "target_compile_options(app PRIVATE -ffunction-sections)\n"
                "target_link_options(app PRIVATE LINKER:--gc-sections)");
  EXPECT_THAT(project.succeed().warnings(), HasSubstr("--gc-sections keeps code"));
  EXPECT_EQ(project.count_of("work"), 1000U);
}

TEST(Surroundings, APathMayHoldAPercentSignButMustBeUtf8) {
  Project project;
  project.out = project.scratch / "feature%2Fx/out";
  project.succeed({"--strip"});
  EXPECT_FALSE(has_section(project.out / "final/bin/app", ".symtab"));
  project.out = project.scratch / "caf\xe9";
  EXPECT_TRUE(ends_with(project.run(), 2, {"is not UTF-8"}));
}

TEST(Surroundings, AnUninstrumentedLibraryGoesWithExternalProjects) {
  const Project project;
  split_into_library(project, "SHARED", "");
  project.succeed({"--target=app", "--uninstrumented=work", "--external-projects"});
  EXPECT_EQ(project.count_of("work"), 0U);
  EXPECT_EQ(project.count_of("main"), 1000U);
}

TEST(Advice, NamesTheProgramWhenAWorkloadStartsALibrary) {
  const Project project;
  project.cmake("add_library(app STATIC main.c)\nadd_executable(app_exe main.c)");
  EXPECT_TRUE(ends_with(project.run(), 2, {"the project has: app_exe"}));
  EXPECT_FALSE(fs::exists(project.built("instrumented", "libapp.a")));
}

TEST(Advice, AfterAStoppedFreshRunLeavesThatFlagOut) {
  EXPECT_TRUE(ends_with(Project().run({"--fresh", "--time-limit=1", "--train=sleep 500"}), 75,
                        {"without --fresh"}));
}

TEST(Advice, NamesContinuousModeWhenBoltsWriterBlocksADriver) {
  const Project project;
  project.write("drive.py", "import subprocess, sys\nfor _ in range(50): "
                            "subprocess.run(sys.argv[1:], capture_output=True)\n");
  project.pipeline(R"({"bolt": "instrument", "continuous": true,
                       "train": [{"run": ["python3", "${source}/drive.py", "${target:app}", "9999999"]}]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {R"(leave out "continuous")"}));
}

} // namespace
} // namespace pgo_build::test
