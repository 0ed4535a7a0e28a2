// Benchmarks, gates and the choice of a variant.
#include "harness/any_builder.hpp"
#include "harness/shipped.hpp"

#include <algorithm>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

/// Gives each variant a program that prints its own pause, and sleeps that many milliseconds.
void set_pauses(const Project& project, int baseline, int optimized) {
  project.edit("main.c", "#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>");
  project.edit("main.c", "return 0;", R"(printf("%d\n", PAUSE); return usleep(1000 * PAUSE);)");
  const auto pause = [](int length) {
    return Json{{"cflags", {"-DPAUSE=" + std::to_string(length)}}};
  };
  const Json stages{
      {"instrumented", pause(0)}, {"baseline", pause(baseline)}, {"optimized", pause(optimized)}};
  project.pipeline(to_line(Json{{"stages", stages}}));
  project.pipeline(R"({"train": [{"run": ["${target:app}", "1000"], "same_output": false}],
    "benchmark": [{"name": "nap", "run": ["${target:app}", "5"], "same_output": false}]})");
}

TEST(Measure, EndsInOneVerdictEverywhereAndGatesOnIt) {
  Project project;
  set_pauses(project, 20, 12);
  const fs::path summary = project.scratch.write("summary.md", "earlier\n");
  project.env["GITHUB_STEP_SUMMARY"] = summary;
  const Ran ran = project.succeed({"--benchmark-time=0.5", "--min-speedup=1e-30"});
  ASSERT_EQ(ran.report["variants"].size(), 2U);
  EXPECT_EQ(ran.report["variants"][0]["name"], "baseline");
  const Json& optimized = ran.report["variants"][1];
  EXPECT_EQ(optimized["size_bytes"], fs::file_size(project.out / "final/bin/app"));
  EXPECT_LT(optimized["speedup"]["low"], optimized["speedup"]["ratio"]);
  EXPECT_LT(optimized["speedup"]["ratio"], optimized["speedup"]["high"]);
  EXPECT_EQ(optimized["gain"], optimized["speedup"]);
  EXPECT_GE(optimized["timing"]["wall_seconds"], 0.012);
  EXPECT_GT(optimized["timing"]["max_rss_bytes"], 0);
  EXPECT_THAT(ran.err, testing::ContainsRegex("Speedup.*CPU.*Memory.*Size.*\npgo +[0-9.]+x"));
  const std::string headline = ran.report["headline"];
  EXPECT_THAT(headline, HasSubstr("pgo shipped"));
  EXPECT_THAT(ran.err, HasSubstr("\n" + headline + ".\n"));
  EXPECT_THAT(split(ran.err, '\n').back(), testing::StartsWith("  next: "));
  EXPECT_THAT(read_file(summary),
              testing::AllOf(testing::StartsWith("earlier\n"), HasSubstr(headline)));
  const Ran again = project.succeed({"--benchmark-time=0.5", "--min-speedup=1e-30"});
  EXPECT_THAT(again.ran_untimed(), testing::IsEmpty());
  EXPECT_TRUE(ends_with(project.run({"--use-profile=absent"}), 2, {"absent"}));
  EXPECT_THAT(read_file(project.out / "report.html"),
              testing::AllOf(HasSubstr("<h1>" + again.report["headline"].get<std::string>()),
                             HasSubstr("from an earlier run"), HasSubstr("--min-speedup=1e-30")));

  project.edit("main.c", "+ 3", "+ 4");
  const Ran gated = project.run({"--benchmark-time=0.1", "--min-speedup=1000000"});
  EXPECT_TRUE(ends_with(gated, 3, {"what counts is the lower end"}));
  EXPECT_EQ(gated.report["headline"], "Missed --min-speedup: nothing shipped");
  EXPECT_TRUE(gated.report["variants"][1].contains("speedup"));
  EXPECT_THAT(printed(project.out / "final/bin/app"), testing::StartsWith(sum_for_1000));

  project.pipeline(R"({"benchmark": [{"run": ["${target:app}"], "same_output": true}]})");
  EXPECT_TRUE(ends_with(project.run(), 3, {"same_output"}));
}

TEST(Measure, TakesItsBudgetFromTheFlagOrElseThePipeline) {
  const Project project;
  set_pauses(project, 5, 5);
  project.pipeline(R"({"benchmark_time": 0.001})");
  EXPECT_THAT(project.succeed().warnings(), HasSubstr("and had 0.001;"));
  EXPECT_THAT(project.succeed({"--benchmark-time=0.002"}).warnings(), HasSubstr("and had 0.002;"));
  project.pipeline(R"({"benchmark_time": 0})");
  EXPECT_TRUE(ends_with(project.run(), 2, {"benchmark_time: expected a number above 0"}));
}

TEST(Measure, ShipsTheBaselineInPlaceOfASlowerResultIfAsked) {
  const Project project;
  // To prove itself faster, the optimized build would need the baseline alone to stall for a second
  // in every round.
  set_pauses(project, 12, 1000);
  project.pipeline(R"({"check": [{"run": ["${target:app}"], "expect": "^12$"}]})");
  const Ran best = project.succeed({"--benchmark-time=1", "--ship=best", "--package=best.tar.gz"});
  EXPECT_EQ(best.report["shipped"], "baseline");
  EXPECT_EQ(best.report["verdict"], "baseline");
  EXPECT_EQ(printed(project.out / "final/bin/app", "0"), "0\n12\n");
  const Json manifest = parse_json(output_of(
      {.args = {"tar", "xOf", project.scratch / "best.tar.gz", "pgo-build-manifest.json"}}));
  EXPECT_EQ(manifest["pgo"], "none");
  EXPECT_TRUE(manifest["profile_hashes"]["pgo"].is_null());
}

TEST(Measure, TimesTheTrainingIfAskedAndNamesABenchmarkThatFails) {
  const Project project;
  project.pipeline(R"({"pgo": "none"})");
  const Ran unmeasured = project.succeed();
  EXPECT_EQ(unmeasured.report["verdict"], "unmeasured");
  EXPECT_THAT(unmeasured.err, HasSubstr("next: add --measure"));
  const Ran measured = project.succeed({"--measure", "--benchmark-time=0.1"});
  EXPECT_THAT(measured.report["verdict"], testing::AnyOf("faster", "unproven", "slower"));
  EXPECT_THAT(measured.err, HasSubstr("flatters"));

  project.pipeline(R"({"benchmark": [
    {"name": "fine", "run": ["${target:app}"], "same_output": true},
    {"name": "doomed", "shell": "exit 4"}]})");
  EXPECT_TRUE(ends_with(project.run({"--benchmark-time=0.2"}), 1, {"benchmark \"doomed\""}));
  project.edit("pgo-build.json", "\"exit 4\"", R"("exit 4", "allow_failure": true)");
  const Ran allowed = project.succeed({"--measure", "--benchmark-time=0.2"});
  EXPECT_THAT(allowed.warnings(), HasSubstr("\"doomed\""));
  EXPECT_EQ(allowed.report["variants"][1]["benchmarks"].size(), 1U);
  EXPECT_EQ(allowed.report["timed_training"], false);
}

TEST(Measure, TimesTheSameFilesInEachRoundWithTheirOutputDiscarded) {
  const Project project;
  const fs::path seen = project.scratch / "seen";
  const std::string line = "cd ${build} && ./app && touch ${target:app}.litter && "
                           "out=$(readlink /proc/$$/fd/1) && "
                           "echo $(stat -c '%i %w' app) $out >> " +
                           seen.string();
  project.succeed({"--bolt=instrument", "--benchmark", line, "--benchmark-time=0.001"});
  std::map<std::string, int> timed_runs;
  for (const std::string& run : split(read_file(seen), '\n'))
    if (run.ends_with(" /dev/null"))
      ++timed_runs[run];
  EXPECT_EQ(std::ranges::count_if(timed_runs, [](const auto& file) { return file.second >= 2; }), 3)
      << read_file(seen);
  EXPECT_FALSE(fs::exists(project.out / "final/bin/app.litter"));
}

TEST_P(AnyBuilder, ACheckRunsOnTheStrippedFileAndKeepsTheLastGoodResult) {
  const Project project(GetParam());
  project.pipeline(R"({"pgo": "none", "check": [
    {"name": "sum", "run": ["${target:app}", "1000"], "expect": "^333836500$"},
    {"name": "stripped", "shell": "! grep -q symtab ${target:app}"}]})");
  project.succeed({"--strip"});
  project.edit("main.c", "+ 3", "+ 4");
  const Ran ran = project.run({"--strip", "--package=bad.tar.gz"});
  EXPECT_TRUE(ends_with(ran, 3, {"check \"sum\""}));
  EXPECT_EQ(ran.report["status"], "failed");
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
  EXPECT_FALSE(fs::exists(project.scratch / "bad.tar.gz"));
}

INSTANTIATE_TEST_SUITE_P(With, AnyBuilder, each_builder(), builder_name);

} // namespace
} // namespace pgo_build::test
