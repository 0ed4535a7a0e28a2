// Each key of a workload, and each way in which training can go wrong.
#include "harness/background.hpp"
#include "harness/matchers.hpp"

namespace pgo_build::test {
namespace {

class Workloads : public testing::Test {
protected:
  /// Trains with these workloads. The instrumented build is made only once.
  Ran train(const std::string& workloads) {
    project.pipeline("{\"train\": [" + workloads + "]}");
    Ran ran = project.run({"--no-optimized-build"});
    EXPECT_EQ(processes_in(project.scratch.path()), Strings()) << workloads;
    return ran;
  }

  Project project;
};

TEST_F(Workloads, WeightsMultiplyCountsAndTheReportGivesEachShare) {
  const Ran ran = train(R"({"name": "small", "run": ["${target:app}", "200"], "weight": 15},
                           {"name": "large", "run": ["${target:app}", "1000"]},
                           {"name": "unused", "run": ["false"], "only": "bolt"})");
  ASSERT_TRUE(ends_with(ran, 0, {}));
  EXPECT_EQ(project.count_of("work"), 4000);
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(ran.report["training"][0]["name"], "small");
  EXPECT_NEAR(ran.report["training"][0]["share"], 0.75, 0.01);
  EXPECT_NEAR(ran.report["training"][1]["share"], 0.25, 0.01);

  EXPECT_TRUE(mentions(train(R"({"name": "tiny", "run": ["${target:app}", "2"]},
                                {"name": "huge", "run": ["${target:app}", "9000"]})")
                           .warnings(),
                       {"\"tiny\" did almost nothing", "\"huge\" has 99.9", "drowns"}));

  const fs::path near_the_limit =
      project.scratch.write("large.proftext", ":ir\nwork\n1\n1\n4000000000000000000\n");
  EXPECT_TRUE(ends_with(
      train(R"({"name": "stored", "weight": 9, "profile": [")" + near_the_limit.string() + "\"]}"),
      1, {"\"stored\"", "overflow", "weight"}));
}

TEST_F(Workloads, GetTheirInputEnvironmentAndFolder) {
  project.write("data/count", "300\n");
  project.write("run.sh", "#!/bin/sh\nexec \"$APP\" \"$1\"\n");
  fs::permissions(project.source / "run.sh", fs::perms::owner_exec, fs::perm_options::add);
  project.env["LLVM_PROFILE_FILE"] = project.scratch / "stray.profraw";
  const Ran ran = train(R"json(
    {"run": ["xargs", "${target:app}"], "stdin": "data/count"},
    {"shell": "${target:app} $(cat count)", "cwd": "data", "expect": "^9045950$"},
    {"run": ["./run.sh", "200"], "env": {"APP": "${target:app}"}},
    {"shell": "test -z \"$(ls)\" && test $PWD = ${work} && ${build}/app 10${jobs} && touch x"})json");
  ASSERT_TRUE(ends_with(ran, 0, {}));
  EXPECT_EQ(project.run({"--no-optimized-build", "-j1", "--rerun", "train.workload-4"}).exit_code,
            0);
  EXPECT_EQ(project.count_of("work"), 901);
  EXPECT_FALSE(fs::exists(project.scratch / "stray.profraw"));
}

TEST_F(Workloads, AFailureNamesTheWorkloadTheEvidenceAndTheFix) {
  const Ran failed =
      train(R"({"name": "w", "shell": "${target:app} 500; echo last words; exit 7"})");
  EXPECT_TRUE(ends_with(
      failed, 1,
      {"train.w", "status 7", "command: ", "| last words", "logs/train.w.log", "exit_codes"}));
  EXPECT_EQ(failed.report["status"], "failed");
  EXPECT_EQ(failed.status_of("train.w"), "failed");
  EXPECT_EQ(failed.status_of("profile.merge"), "skipped");
  EXPECT_EQ(failed.out, "");

  const std::vector<std::pair<std::string, Strings>> faults{
      {R"("run": ["${target:app}", "9"], "expect": "^ok")", {"no line that matches \"^ok\""}},
      {R"("run": ["true"])", {"wrote no profile", "${target:NAME}"}},
      {R"("run": ["no-such-program"], "env": {"PATH": "/bin"})", {"cannot run no-such-program"}},
      {R"("run": ["cat", "main.c"])", {"${source}/main.c"}},
      {R"("shell": "kill -SEGV $$")", {"signal 11"}},
      {R"("shell": "setsid sleep 600 & sleep 600", "timeout": 0.3)", {"timed out after 0.3"}},
      {R"("run": ["true"], "service": {"run": ["false"], "ready": ["false"]})",
       {"before it was ready"}},
      {R"("run": ["true"], "service": {"run": ["sleep", "600"], "stop": ["false"]})",
       {"\"stop\" exited with status 1"}},
      {R"("run": ["true"], "timeout": 0.5,
          "service": {"run": ["sleep", "600"], "ready": ["sh", "-c", "trap '' TERM; sleep 600"]})",
       {"not ready after 0.5 seconds"}}};
  for (const auto& [keys, words] : faults) {
    const Ran ran = train(R"({"name": "faulty", )" + keys + "}");
    EXPECT_TRUE(ends_with(ran, 1, words));
    EXPECT_TRUE(mentions(ran.err, {"workload \"faulty\"", "fix: "}));
  }
}

TEST_F(Workloads, AnAllowedFailureKeepsItsCountsAndIsNamedOnEveryRun) {
  for (int run = 0; run < 2; ++run) {
    const Ran ran = train(R"(
      {"name": "red", "shell": "${target:app} 500; false", "allow_failure": true},
      {"name": "slow", "shell": "${target:app} 200 && touch ${source}/../counted; sleep 600", "timeout": 1, "allow_failure": true},
      {"name": "void", "run": ["false"], "allow_failure": true})");
    ASSERT_TRUE(ends_with(ran, 0, {}));
    // On a busy machine the timeout may come first.
    EXPECT_GE(project.count_of("work"), fs::exists(project.scratch / "counted") ? 700 : 500);
    EXPECT_TRUE(mentions(ran.warnings(), {"\"red\" exited with status 1", "\"slow\" timed out",
                                          "\"void\" wrote no profile, and is left out"}));
  }
  EXPECT_TRUE(ends_with(train(R"({"run": ["false"], "allow_failure": true})"), 1,
                        {"no training workload left a profile"}));
}

TEST_F(Workloads, ProcessesThatAreLeftBehindAreEndedAndNamed) {
  // One leaves the process group; the other loses its environment, as servers that set a title do.
  const Ran ran = train(R"({"name": "untidy",
    "shell": "setsid sleep 600 & ln -s /bin/sleep nap; env -i ./nap 600 & ${target:app} 500"})");
  ASSERT_TRUE(ends_with(ran, 0, {}));
  EXPECT_TRUE(mentions(ran.warnings(), {"\"untidy\" left processes running", "sleep", "nap"}));
}

TEST_F(Workloads, CtestRunsHelpersAndFailsWhenNoTestMatches) {
  project.cmake(R"(add_library(core SHARED main.c)
                   target_compile_definitions(core PRIVATE main=entry)
                   add_executable(driver driver.c)
                   target_link_libraries(driver core)
                   add_executable(unlinkable driver.c)
                   add_executable(tool main.c)
                   install(TARGETS core tool)
                   enable_testing()
                   add_test(NAME short COMMAND driver 150)
                   add_test(NAME long COMMAND driver 600))");
  project.write("driver.c", "int entry(int, char **);\n"
                            "int main(int argc, char **argv) { return entry(argc, argv); }");
  project.pipeline(R"({"targets": ["core"], "helpers": ["driver"],
                       "train": [{"ctest": []}, {"ctest": ["-R", "short"]}]})");
  EXPECT_EQ(project.succeed().warnings(), "");
  EXPECT_EQ(project.count_of("work"), 900);
  EXPECT_EQ(files_under(project.out / "final"),
            (Paths{project.out / "final/bin/tool", project.out / "final/lib/libcore.so"}));
  EXPECT_TRUE(ends_with(train(R"({"ctest": []}, {"name": "typo", "ctest": ["-R", "shrot"]})"), 1,
                        {"\"typo\"", "No tests were found"}));
}

TEST_F(Workloads, ABuildWorkloadCountsItsCompilesButNotItsConfigureProbes) {
  project.write("main.c", R"(#include <spawn.h>
    #include <sys/wait.h>
    __attribute__((noinline)) void work(void) { __asm__ volatile(""); }
    int main(int argc, char **argv, char **environment) {
      for (int i = 0; i < 100; ++i) work();
      int child, status;
      posix_spawnp(&child, argv[0] = "gcc", 0, 0, argv, environment);
      wait(&status);
      return status != 0;
    })");
  project.write("sample/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(sample C)\n"
                                         "add_library(parts OBJECT a.c b.c)");
  project.write("sample/a.c", "int a;");
  project.write("sample/b.c", "int b;");
  const std::string workload = R"({"name": "compile", "build": {"source": "sample"}})";
  ASSERT_TRUE(ends_with(train(workload), 0, {}));
  EXPECT_EQ(project.count_of("work"), 200);
  project.write("sample/b.c", "int c;");
  EXPECT_TRUE(mentions(train(workload).reason_of("train.compile"), {"sample changed"}));
  EXPECT_EQ(project.count_of("work"), 200);
}

} // namespace
} // namespace pgo_build::test
