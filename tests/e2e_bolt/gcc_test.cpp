// The pipeline with GCC.
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

Json gcc_profile_of(const Project& project) {
  return parse_json(profile_command({"show", project.out / "pgo_profile.prof", "--json"}).out);
}

TEST(Gcc, WeightsChangeTheCodeAndAStaleFunctionIsNamedEvenByALaterRun) {
  const Project project;
  write_lopsided_program(project);
  project.cmake("add_executable(app main.c)\ntarget_compile_options(app PRIVATE -Wall -Werror)");
  project.pipeline(R"({"train": [{"run": ["${target:app}", "1000"], "weight": 30},
                                 {"run": ["${target:app}", "-2000"]}]})");
  const Ran ran = project.succeed({"--compiler=gcc"});
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_EQ(gcc_profile_of(project)["max_count"],
            62000); // `note` runs twice one way, once the other.
  const std::string first_code = instructions_of(project.out / "final/bin/app");
  project.edit("pgo-build.json", "\"weight\": 30", "\"weight\": 1");
  project.succeed({"--compiler=gcc"});
  EXPECT_NE(instructions_of(project.out / "final/bin/app"), first_code);

  const Strings stored{"--compiler=gcc", "--use-profile", project.scratch / "stored"};
  fs::copy(project.out / "pgo_profile.prof", project.scratch / "stored");
  project.edit("main.c", "seen = value / 5;", "if (value > 9) note(4);");
  Strings stopped = stored;
  append(stopped, {"--until", "optimized.build"});
  project.succeed(stopped);
  const Ran stale = project.succeed(stored);
  EXPECT_THAT(stale.warnings(), HasSubstr("no counts fit work"));
  EXPECT_THAT(stale.report["profile_applied"].get<double>(),
              testing::AllOf(testing::Gt(0.2), testing::Lt(0.8)));

  project.write("main.c", "int main(void) { return 0; }\n");
  EXPECT_TRUE(ends_with(project.run(stored), 1, {"another program"}));
}

TEST(Gcc, CountsALibraryThatAnotherLibraryLinks) {
  const Project project;
  split_into_library(project, "SHARED", R"(add_library(inner SHARED inner.c)
target_link_libraries(work inner))");
  project.write("inner.c", "unsigned square(unsigned value) { return value * value; }\n");
  project.write("work.c", "unsigned square(unsigned);\n"
                          "unsigned work(unsigned value) { return square(value) + 3; }\n");
  const Ran ran = project.succeed({"--compiler=gcc"});
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
}

TEST(Gcc, DoesLtoAndBoltAndRebuildsFromStoredProfilesElsewhere) {
  const Project first;
  const Project second(19, "elsewhere");
  for (const Project* project : {&first, &second}) {
    split_into_library(*project, "STATIC", "");
    project->pipeline(R"({"lto": "full", "bolt": "instrument"})");
  }
  const Ran ran = first.succeed({"--compiler=gcc", "--use-make"});
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_TRUE(is_bolted(first.out / "final/bin/app"));
  EXPECT_EQ(printed(first.out / "final/bin/app"), sum_for_1000);

  const Ran again =
      second.succeed({"--compiler=gcc", "--use-profile", first.out / "pgo_profile.prof",
                      "--use-bolt-profile", first.out / "bolt_profile"});
  EXPECT_EQ(again.report["profile_applied"], 1.0);
  EXPECT_TRUE(read_file(first.out / "final/bin/app") == read_file(second.out / "final/bin/app"));
}

TEST(Gcc, PartialTrainingKeepsUntrainedCodeFastAndArchivesNativeUnderTheProjectsOwnLto) {
  const Project project;
  split_into_library(project, "STATIC",
                     "set_target_properties(app work PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)");
  project.write("work.c", read_file(project.source / "work.c") + R"(
void untrained(int *restrict to, const int *restrict from, int size) {
  for (int i = 0; i < size; ++i) to[i] += from[i];
}
)");
  const fs::path archive = project.out / "final/lib/libwork.a";
  project.pipeline(R"({"partial_training": false})");
  project.succeed({"--compiler=gcc"});
  EXPECT_THAT(instructions_of(archive),
              testing::AllOf(HasSubstr("<untrained>"), testing::Not(HasSubstr("paddd"))));
  project.pipeline(R"({"partial_training": true})");
  project.succeed({"--compiler=gcc"});
  EXPECT_THAT(instructions_of(archive), HasSubstr("paddd"));
}

TEST(Gcc, SaysThatAStaticFunctionLosesItsCountsInAnotherCheckout) {
  const Project first;
  const Project second(19, "elsewhere");
  for (const Project* project : {&first, &second})
    project->edit("main.c", "__attribute__", "static __attribute__");
  first.succeed({"--compiler=gcc", "--no-optimized-build"});
  const Ran ran =
      second.succeed({"--compiler=gcc", "--use-profile", first.out / "pgo_profile.prof"});
  EXPECT_THAT(ran.warnings(), HasSubstr("no counts fit work"));
  EXPECT_LT(ran.report["profile_applied"], 0.9);
}

TEST(Gcc, RefusesByNameWhatItCannotDo) {
  const Project project;
  project.pipeline(R"({"contextual_roots": ["work"]})");
  for (const std::string mode : {"cs", "sample", "contextual"})
    EXPECT_TRUE(ends_with(project.run({"--compiler=gcc", "--pgo", mode}), 2, {"--pgo " + mode}));
  const fs::path of_clang = project.scratch.write("clang.proftext", ":ir\nwork\n1\n1\n9\n\n");
  EXPECT_TRUE(ends_with(project.run({"--compiler=gcc", "--use-profile", of_clang}), 2,
                        {"instrumentation"}));
  project.pipeline(R"({"continuous": true})");
  EXPECT_TRUE(ends_with(project.run({"--compiler=gcc"}), 2, {"\"continuous\""}));
}

} // namespace
} // namespace pgo_build::test
