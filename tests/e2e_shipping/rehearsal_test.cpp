// The files about to ship are run, and a failure is laid at the right door.
#include "harness/any_builder.hpp"
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_P(AnyBuilder, TheRehearsalStopsFilesThatFailWhereTheTrainedBuildPassed) {
  const Project project(GetParam());
  project.edit("main.c", "return 0;", "#ifdef FAULT\nFAULT;\n#endif\nreturn 0;");
  const Ran first = project.succeed();
  EXPECT_EQ(first.status_of("final.rehearse"), "ran");
  const std::string shipped = read_file(project.out / "final/bin/app");

  project.pipeline(R"({"stages": {"optimized": {"cflags": ["-DFAULT=return 4"]}}})");
  EXPECT_TRUE(ends_with(project.run(), 3, {"passed on the build that it trained"}));
  EXPECT_TRUE(shipped == read_file(project.out / "final/bin/app"));
  project.succeed({"--no-rehearsal"});
  EXPECT_FALSE(shipped == read_file(project.out / "final/bin/app"));
}

TEST(Rehearsal, OnlyWarnsOfTrainingThatCannotBeRepeated) {
  const Project project;
  project.cmake("foreach(name app once)\nadd_executable(${name} main.c)\n"
                "target_compile_definitions(${name} PRIVATE work=work_of_${name})\nendforeach()");
  project.edit("main.c", "return 0;",
               "#ifndef TRAINING\nif (argc > 2) return 2;\n#endif\nreturn 0;");
  project.pipeline(R"json({"targets": ["app", "once"],
    "stages": {"instrumented": {"cflags": ["-DTRAINING"]}},
    "train": [{"name": "special", "run": ["${target:app}", "1000", "--train"]},
              {"name": "once", "shell": "${target:once} 1000 && mkdir \"$HOME/done\""}]})json");
  Command command = project.command();
  command.env["HOME"] = project.scratch.path();
  const Ran ran = run_program(command, project.out);
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.warnings(),
              AllOf(HasSubstr("settings of the instrumented stage"), HasSubstr("only once")));
}

TEST(Rehearsal, StopsAProgramThatWorksOnlyInItsBuildFolder) {
  const Project project;
  EXPECT_TRUE(ends_with(
      project.run(
          {"--train=${target:app} 1000 && test -d \"$(dirname ${target:app})/CMakeFiles\""}),
      3, {"not installed"}));
  EXPECT_FALSE(fs::exists(project.out / "final"));
}

TEST(Rehearsal, ReachesALibraryThroughAHelperOfTheInstrumentedStage) {
  const Project project;
  split_into_library(project, "SHARED", "");
  project.edit("work.c", "{ return", "{\n#ifdef FAULT\n__builtin_trap();\n#endif\nreturn");
  project.pipeline(R"({"targets": ["work"], "stages": {
    "instrumented": {"targets": ["app"], "cflags": ["-DTRAINING"]},
    "optimized": {"cflags": ["-DFAULT"]}}})");
  EXPECT_TRUE(ends_with(project.run(), 3, {"signal"}));
  EXPECT_FALSE(fs::exists(project.out / "final/lib"));
}

TEST(Rehearsal, NamesBoltAndShipsTheBuildBeforeItWhenThatIsAllowed) {
  const Project project;
  // It fails if BOLT has left a section with the name in $FAILS_WITH.
  project.edit("main.c", "return 0;", R"(char line[5000];
  sprintf(line, "! readelf -SW '%s' | grep -q -e \"${FAILS_WITH:-none of them}\"", argv[0]);
  return system(line) != 0;)");
  project.pipeline(R"({"pgo": "none", "bolt": "instrument", "train": [
    {"name": "loop", "run": ["${target:app}", "9"], "env": {"FAILS_WITH": "bolt.instr"}}]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {"with BOLT's counters, and passes without"}));

  // From here on it passes with the counters.
  project.edit("main.c", "\"! readelf", "\"readelf -SW '%1$s' | grep -q bolt.instr || ! readelf");
  project.edit("main.c", "'%s'", "'%1$s'");
  project.edit("pgo-build.json", "bolt.instr", "bolt.org");
  EXPECT_TRUE(ends_with(project.run(), 3, {"after BOLT, and passes"}));
  EXPECT_EQ(project.succeed({"--bolt-optional"}).report["shipped"], "plain");

  project.pipeline(R"({"train": [{"run": ["${target:app}", "9"]}],
                       "check": [{"run": ["${target:app}"], "env": {"FAILS_WITH": "bolt.org"}}]})");
  EXPECT_TRUE(ends_with(project.run(), 3, {"after BOLT, and passes"}));
  EXPECT_THAT(project.succeed({"--bolt-optional"}).warnings(), HasSubstr("after BOLT"));
  EXPECT_FALSE(is_bolted(project.out / "final/bin/app"));
}

} // namespace
} // namespace pgo_build::test
