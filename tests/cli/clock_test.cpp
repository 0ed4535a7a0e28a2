// Whole runs in this process, timed by a clock that goes by what a program is. So the machine's
// load decides nothing.
#include "harness/project.hpp"
#include "harness/shipped.hpp"
#include "pgo_build/cli/commands.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

class Clocked : public testing::Test {
protected:
  Clocked() {
    project.pipeline(R"({"benchmark": [{"run": ["${target:app}"]}], "benchmark_time": 0.001})");
  }

  /// The baseline takes one second. Returns the report.
  Json run(const Strings& args, double optimized, double bolted = 1) const {
    const Strings words = project.command(args).args;
    auto given = std::get<BuildArguments>(parse_arguments({words.begin() + 1, words.end()}));
    given.request.measure.clock =
        [=, this, calls = 0](const std::map<std::string, fs::path>& files) mutable {
          if (is_within(files.at("app"), project.out / "baseline"))
            return ++calls % 2 == 0 ? jitter : 1.0;
          return is_bolted(files.at("app")) ? bolted : optimized;
        };
    run_command(given);
    return read_json(project.out / "report.json");
  }

  [[nodiscard]] Json tuned() const { return read_json(project.out / "tuned.json"); }

  Project project;
  double jitter = 1; ///< The time of every other run of the baseline.
};

TEST_F(Clocked, TheVerdictFollowsTheTimes) {
  const Json faster = run({}, 0.8);
  EXPECT_EQ(faster["verdict"], "faster");
  EXPECT_DOUBLE_EQ(faster["variants"][1]["speedup"]["ratio"], 1.25);
  const std::string again = "--rerun=benchmark.workload-1";
  EXPECT_EQ(run({again}, 1)["verdict"], "unproven");
  EXPECT_EQ(run({again, "--ship=safe"}, 1.5)["shipped"], "baseline");
  EXPECT_EQ(run({again}, 1.5)["verdict"], "slower");
}

TEST_F(Clocked, ASearchShipsABoltedWinnerThatPassesItsChecks) {
  project.pipeline(R"({"check": [{"run": ["${target:app}"]}]})");
  const Strings tune{"--tune", "--tune-time=0.001", "--bolt=instrument"};
  const Json won = run(tune, 0.1, 0.5);
  EXPECT_EQ(won["shipped"], "pgo") << won["warnings"];
  EXPECT_EQ(won["variants"].size(), 2U) << "the build from before BOLT is no candidate";
  EXPECT_TRUE(is_bolted(project.out / "final/bin/app"));
  EXPECT_EQ(tuned()["bolt"], "instrument");

  Strings anew = tune;
  anew.emplace_back("--rerun=tune.start");
  EXPECT_EQ(run(anew, 0.1, 2)["shipped"], "baseline");
  EXPECT_FALSE(is_bolted(project.out / "final/bin/app"));
  EXPECT_EQ(tuned()["bolt"], "off");
}

TEST_F(Clocked, ASearchThatShipsNothingLeavesNoFileAndIsRepeated) {
  project.pipeline(R"({"pgo": "none", "check": [{"shell": "test -e ${source}/../mended"}]})");
  const Strings tune{"--tune", "--tune-time=0.001"};
  EXPECT_EQ(run(tune, 0.5)["exit_code"], 3);
  EXPECT_FALSE(fs::exists(project.out / "tuned.json"));
  project.scratch.write("mended", "");
  EXPECT_EQ(run(tune, 0.5)["shipped"], "plain");
}

TEST_F(Clocked, ACandidateIsTriedAgainOnceItsCauseMayBeGone) {
  const fs::path script = project.scratch.write("train.sh", "exit 1");
  project.pipeline(R"({"train": [{"shell": "sh ${source}/../train.sh && ${target:app} 1000"}]})");
  const Strings tune{"--tune", "--tune-time=0.001"};
  EXPECT_EQ(run(tune, 0.5)["variants"][1]["outcome"], "dropped");
  const Json unchanged = run(tune, 0.5);
  EXPECT_THAT(to_line(unchanged["steps"]), testing::Not(testing::HasSubstr("tune.pgo")));
  write_file(script, "exit 0");
  EXPECT_EQ(run(tune, 0.5)["variants"][1]["outcome"], "kept");
}

TEST_F(Clocked, ThePageOfASearchSaysWhyTheWinnerWonAndHowToBuildItAgain) {
  run({"--tune", "--pgo=ir", "--lto=off", "--bolt=off"}, 0.5);
  const std::string page = read_file(project.out / "report.html");
  for (const char* text : {"The search chose pgo, with allocator=system, bolt=off",
                           "; kept: it ran 2.00x", "; not kept: it ran 1.00x", "500.0 ms"})
    EXPECT_THAT(page, testing::HasSubstr(text));
  EXPECT_THAT(page, testing::Not(testing::HasSubstr("earlier run")));

  const std::string winner = read_file(project.out / "final/bin/app");
  const std::size_t start = page.find("pgo-build --pipeline");
  const std::string command = page.substr(start, page.find('<', start) - start);
  fs::remove_all(project.out / "final");
  output_of({.args = {"sh", "-c", command + " --ship=last --fresh"},
             .env = {{"PATH", built_program("pgo-build").parent_path().string() + ":" +
                                  environment("PATH")}}});
  EXPECT_TRUE(read_file(project.out / "final/bin/app") == winner);
}

TEST_F(Clocked, NothingIsExportedIfTheBaselineShips) {
  const Json report = run({"--ship=safe", "--export", project.source / "pgo"}, 2);
  EXPECT_EQ(report["exit_code"], 0);
  EXPECT_THAT(to_line(report["warnings"]), testing::HasSubstr("nothing to export"));
  EXPECT_FALSE(fs::exists(project.source / "pgo"));
}

TEST_F(Clocked, TimingsThatWereTooNoisyAreTakenAgain) {
  project.pipeline(R"({"pgo": "none"})");
  jitter = 3;
  EXPECT_EQ(run({}, 1)["noisy"], true);
  jitter = 1;
  EXPECT_EQ(run({}, 0.5)["verdict"], "faster");
  EXPECT_EQ(run({}, 2)["verdict"], "faster") << "clear timings stand";
}

} // namespace
} // namespace pgo_build::test
