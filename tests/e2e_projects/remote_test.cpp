// --remote. A script that keeps nothing of its caller stands in for a cluster, except in Slurm.*.
#include "harness/any_builder.hpp"
#include "harness/background.hpp"
#include "harness/shipped.hpp"

#include <csignal>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// `before_job` is shell code that runs in front of each job, but not of the probe.
std::string far_side(const Project& project, const std::string& before_job = "") {
  return write_script(project, "far side",
                      "cd /\nif [ \"$2\" = --job ]; then\n:\n" + before_job +
                          "\nfi\nexec env -i PATH=/usr/bin:/bin \"$@\"");
}

Strings through(const std::string& script, const Strings& more = {}) {
  Strings args{"--remote", "'" + script + "'", "-j", "4"};
  append(args, more);
  return args;
}

TEST_P(AnyBuilder, CompilesRemotelyAndAChangeOfThatRebuildsNothing) {
  const Project project(GetParam());
  const Ran ran = project.succeed(through(far_side(project)));
  EXPECT_EQ(ran.report["remote"]["jobs"], 2);
  EXPECT_EQ(ran.report["remote"]["lost"], 0);
  EXPECT_EQ(ran.report["profile_applied"], 1);
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
  EXPECT_THAT(project.succeed().ran(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(With, AnyBuilder, each_builder(), builder_name);

TEST(Remote, ThinLtoJobsGiveTheCodeOfALocalLink) {
  const Project project(22);
  split_into_library(project, "STATIC", "");
  project.pipeline(R"({"targets": ["app"], "lto": "thin", "pgo": "cs", "non_pie": true})");
  const Ran ran = project.succeed(through(far_side(project)));
  // Two sources in three stages, and both modules in the last two links.
  EXPECT_EQ(ran.report["remote"]["jobs"], 10);
  const std::string remote = instructions_of(project.out / "final/bin/app");
  const Ran local = project.succeed({"--fresh"});
  EXPECT_EQ(remote, instructions_of(project.out / "final/bin/app"));
  EXPECT_EQ(ran.report["hottest"], local.report["hottest"]);
}

TEST(Remote, SharesParsesAndSaysThatAnOlderLldKeepsItsJobs) {
  const Project project;
  fs::rename(project.source / "main.c", project.source / "main.cpp");
  project.cmake("add_executable(app main.cpp)", "CXX");
  EXPECT_THAT(project.succeed(through(far_side(project), {"--dry-run"})).out,
              HasSubstr("PGO_BUILD_CC_REMOTE="));
  const Ran ran = project.succeed(through(far_side(project), {"--lto=thin"}));
  EXPECT_THAT(ran.err, HasSubstr("LTO's code generation stays on this machine"));
  EXPECT_EQ(ran.report["remote"]["jobs"], 2);
  EXPECT_EQ(ran.report["parse_cache"]["parsed"], 1);
  EXPECT_EQ(ran.report["parse_cache"]["reused"], 1);
}

TEST(Remote, ALostJobIsSentAgainAndThenRunsHere) {
  const Project project;
  const std::string tries = project.scratch / "tries";
  // The first job is lost twice, and the second once.
  const Ran ran = project.succeed(through(
      far_side(project, "echo >>" + tries + "; [ $(wc -l <" + tries + ") = 4 ] || exit 0")));
  EXPECT_EQ(ran.report["remote"]["lost"], 3);
  EXPECT_EQ(ran.report["remote"]["run_here"], 1);
  EXPECT_EQ(ran.report["remote"]["jobs"], 1);
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
}

TEST(Remote, ACompileErrorIsNotSentAgain) {
  const Project project;
  project.edit("main.c", "return 0;", "return misspelt;");
  const Ran ran = project.run(through(far_side(project)));
  EXPECT_TRUE(ends_with(ran, 1, {"undeclared identifier 'misspelt'"}));
  EXPECT_EQ(ran.report["remote"]["jobs"], 1);
  EXPECT_EQ(ran.report["remote"]["lost"], 0);
}

TEST(Remote, ACompileForThisProcessorStaysHere) {
  const Project project;
  project.pipeline(R"({"cmake": {"cflags": ["-march=native"]}})");
  EXPECT_EQ(project.succeed(through(far_side(project))).report["remote"]["jobs"], 0);
}

TEST(Remote, RefusesAFarSideThatSeesOtherFiles) {
  const Project project;
  const auto hiding = [&](const fs::path& folder) {
    return through(
        write_script(project, "hiding",
                     "cd /; exec unshare --map-root-user --mount sh -c 'mount -t tmpfs none " +
                         folder.string() + " && exec \"$@\"' sh \"$@\""));
  };
  EXPECT_TRUE(ends_with(project.run(hiding(project.source)), 2, {"lacks the source folder"}));
  EXPECT_TRUE(ends_with(project.run(hiding("/usr/lib/llvm-19")), 2, {"lacks the compiler"}));
  EXPECT_TRUE(ends_with(project.run(hiding(project.out)), 2, {"in the out folder"}));
  EXPECT_TRUE(ends_with(project.run({"--remote", "no-such-program"}), 2, {"was not found"}));
  EXPECT_FALSE(fs::exists(project.built("instrumented")));
}

TEST(Remote, AStopEndsItsJobsAndTheSameCommandContinues) {
  const Project project;
  const fs::path started = project.scratch / "started";
  const Strings args =
      through(far_side(project, "[ -e " + started.string() + " ] || { cd " + project.out.string() +
                                    "; touch " + started.string() + "; exec sleep 500; }"));
  BackgroundRun run(project, args);
  ASSERT_TRUE(run.wait_until([&] { return fs::exists(started); }));
  run.signal(SIGINT);
  EXPECT_EQ(run.finish().report["status"], "interrupted");
  EXPECT_THAT(processes_in(project.out), IsEmpty());
  EXPECT_EQ(project.succeed(args).report["remote"]["jobs"], 2);
}

TEST(Slurm, TwoNodesCompileAndGenerateCode) {
  const Project project(22);
  split_into_library(project, "STATIC", "");
  project.pipeline(R"({"targets": ["app"], "lto": "thin"})");
  Command command = project.command({"--remote", "srun --exact -n1 -N1", "-j", "4"});
  command.args.insert(command.args.begin(), checkout_path("tests/fixtures/in-slurm"));
  const Ran ran = run_program(command, project.out);
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(ran.report["remote"]["jobs"], 6);
  EXPECT_EQ(ran.report["remote"]["lost"], 0);
  EXPECT_EQ(ran.report["profile_applied"], 1);
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
}

} // namespace
} // namespace pgo_build::test
