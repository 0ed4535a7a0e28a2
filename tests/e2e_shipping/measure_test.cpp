// Benchmarks, gates and the choice of a variant.
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

/// Gives each variant a program that prints its own pause, and sleeps that many milliseconds.
/// The pauses are far enough apart that no load on the machine can reverse them.
void set_pauses(const Project& project, int baseline, int optimized) {
  project.edit("main.c", "#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>");
  project.edit("main.c", "return 0;", R"(printf("%d\n", PAUSE); return usleep(1000 * PAUSE);)");
  const auto pause = [](int length) {
    return Json{{"cflags", {"-DPAUSE=" + std::to_string(length)}}};
  };
  const Json stages{
      {"instrumented", pause(0)}, {"baseline", pause(baseline)}, {"optimized", pause(optimized)}};
  project.pipeline(Json{{"stages", stages}}.dump());
  project.pipeline(R"({"benchmark": [{"name": "nap", "run": ["${target:app}", "5"]}]})");
}

TEST(Measure, ReportsASpeedupEverywhereAndGatesOnIt) {
  Project project;
  set_pauses(project, 200, 12);
  const fs::path summary = project.scratch.write("summary.md", "earlier\n");
  project.env["GITHUB_STEP_SUMMARY"] = summary;
  const Ran ran = project.succeed({"--benchmark-time=3", "--min-speedup=1.01"});
  ASSERT_EQ(ran.report["variants"].size(), 2U);
  EXPECT_EQ(ran.report["variants"][0]["name"], "baseline");
  const Json& optimized = ran.report["variants"][1];
  EXPECT_EQ(optimized["size_bytes"], fs::file_size(project.out / "final/bin/app"));
  EXPECT_LT(optimized["speedup"]["low"], optimized["speedup"]["ratio"]);
  EXPECT_LT(optimized["speedup"]["ratio"], optimized["speedup"]["high"]);
  EXPECT_THAT(ran.err, testing::ContainsRegex("Speedup.*Size.*Profile applied.*\npgo +[0-9.]+x"));
  EXPECT_THAT(read_file(summary),
              testing::AllOf(testing::StartsWith("earlier\n"), HasSubstr("pgo")));
  EXPECT_THAT(project.succeed({"--benchmark-time=3", "--min-speedup=1.01"}).ran(),
              testing::IsEmpty());

  project.edit("main.c", "+ 3", "+ 4");
  const Ran gated = project.run({"--benchmark-time=0.1", "--min-speedup=1000"});
  EXPECT_THAT(gated, ExitsSaying(3, "--min-speedup 1000"));
  EXPECT_TRUE(gated.report["variants"][1].contains("speedup"));
  EXPECT_THAT(printed(project.out / "final/bin/app"), testing::StartsWith(sum_for_1000));

  project.pipeline(R"({"benchmark": [{"run": ["${target:app}"], "same_output": true}]})");
  EXPECT_THAT(project.run(), ExitsSaying(3, "same_output"));
}

TEST(Measure, WarnsOfASlowerResultAndShipsTheBestIfAsked) {
  const Project project;
  set_pauses(project, 12, 200);
  project.pipeline(R"({"check": [{"run": ["${target:app}"], "expect": "^(12|200)$"}]})");
  const Ran last = project.succeed({"--benchmark-time=3"});
  EXPECT_EQ(last.report["shipped"], "pgo");
  EXPECT_THAT(last.warnings(), HasSubstr("--ship best"));

  const Ran best = project.succeed({"--benchmark-time=3", "--ship=best", "--package=best.tar.gz"});
  EXPECT_EQ(best.report["shipped"], "baseline");
  EXPECT_EQ(printed(project.out / "final/bin/app", "0"), "0\n12\n");
  const Json manifest = Json::parse(output_of(
      {.args = {"tar", "xOf", project.scratch / "best.tar.gz", "pgo-build-manifest.json"}}));
  EXPECT_EQ(manifest["pgo"], "none");
  EXPECT_TRUE(manifest["profile_hashes"]["pgo"].is_null());
}

TEST(Measure, NamesABenchmarkThatFailsOrIsTooShort) {
  const Project project;
  project.pipeline(R"({"pgo": "none", "benchmark": [
    {"name": "blink", "run": ["${target:app}"], "same_output": true},
    {"name": "doomed", "shell": "exit 4"}]})");
  EXPECT_THAT(project.run({"--benchmark-time=0.2"}), ExitsSaying(1, "benchmark \"doomed\""));
  EXPECT_FALSE(fs::exists(project.out / "final"));
  project.edit("pgo-build.json", "\"exit 4\"", R"("exit 4", "allow_failure": true)");
  EXPECT_THAT(project.succeed({"--benchmark-time=0.2"}).warnings(),
              testing::AllOf(HasSubstr("\"blink\" is too short"), HasSubstr("\"doomed\"")));
}

TEST(Check, RunsOnTheStrippedFileAndKeepsTheLastGoodResult) {
  const Project project;
  project.pipeline(R"({"pgo": "none", "check": [
    {"name": "sum", "run": ["${target:app}", "1000"], "expect": "^333836500$"},
    {"name": "stripped", "shell": "! grep -q symtab ${target:app}"}]})");
  project.succeed({"--strip"});
  project.edit("main.c", "+ 3", "+ 4");
  const Ran ran = project.run({"--strip", "--package=bad.tar.gz"});
  EXPECT_THAT(ran, ExitsSaying(3, "check \"sum\""));
  EXPECT_EQ(ran.report["status"], "failed");
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
  EXPECT_FALSE(fs::exists(project.scratch / "bad.tar.gz"));
}

} // namespace
} // namespace pgo_build::test
