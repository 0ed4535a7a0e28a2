// --tune. Which candidate wins depends on the machine, so nothing here does.
#include "harness/project.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::map<std::string, Json> variants_of(const Ran& ran) {
  std::map<std::string, Json> variants;
  for (const Json& variant : ran.report.at("variants"))
    variants[variant.at("name")] = variant;
  return variants;
}

TEST(Tune, DropsFaultyCandidatesResumesAndLeavesAFileThatBuildsTheWinner) {
  const Project project;
  project.write("main.c", R"(#include <stdio.h>
    int main(int count, char** args) { (void)args; printf("%d\n", ANSWER); return count > LIMIT; })");
  project.cmake(R"(add_executable(app main.c)
    set(answer 42)
    set(limit 9)
    set(CMAKE_C_FLAGS_RELEASE -O2)
    if(PGO_BUILD_LTO STREQUAL "off")
      message(FATAL_ERROR "no build without LTO")
    elseif(PGO_BUILD_LTO STREQUAL "full")
      set(answer 43)
    elseif(PGO_BUILD_COMPILE_OPTIONS MATCHES "-O3")
      set(limit 2)
    elseif(PGO_BUILD_COMPILE_OPTIONS MATCHES "inline-threshold")
      set(answer 44)
    endif()
    target_compile_definitions(app PRIVATE ANSWER=${answer} LIMIT=${limit}))");
  project.pipeline(R"({"pgo": "none", "benchmark": [{"run": ["${target:app}"]}],
                       "check": [{"name": "three", "run": ["${target:app}", "a", "b"]}]})");
  const Strings tune{"--tune", "--bolt=off", "--benchmark-time=0.05"};
  Strings bounded = tune;
  bounded.emplace_back("--tune-time=0.001");
  const Ran begun = project.succeed(bounded);
  EXPECT_EQ(variants_of(begun).size(), 2U);
  EXPECT_THAT(begun.err, HasSubstr("--tune-time ended the search before lto-full"));

  Strings low_disk = tune;
  low_disk.emplace_back("--low-disk");
  const Ran ran = project.succeed(low_disk);
  EXPECT_THAT(ran.ran(), Not(Contains(StartsWith("tune.plain"))));
  EXPECT_THAT(ran.warnings(), HasSubstr(R"("lto-off" is dropped: optimized.configure)"));
  EXPECT_THAT(read_file(project.out / "logs/tune.lto-off.log"), HasSubstr("no build without LTO"));
  EXPECT_THAT(ran.warnings(), HasSubstr(R"("lto-full" is dropped: its output)"));
  EXPECT_THAT(ran.warnings(), HasSubstr(R"("O3" is dropped: check.three)"));
  EXPECT_THAT(ran.warnings(), HasSubstr(R"("more-inlining" is dropped: its output)"));
  EXPECT_THAT(ran.err, HasSubstr("--tune-allow allocator"));
  EXPECT_THAT(read_file(project.out / "report.html"), HasSubstr("lto-full"));
  EXPECT_THAT(ran.report.at("shipped"), testing::AnyOf("baseline", "plain"));
  EXPECT_EQ(variants_of(ran).at("O3").at("settings").at("opt_level"), "-O3");
  const fs::path app = project.out / "final/bin/app";
  EXPECT_EQ(output_of({.args = {app}}), "42\n");

  const Ran again = project.succeed(low_disk);
  EXPECT_THAT(again.ran(), testing::Each(Not(testing::ContainsRegex("^tune|build$"))));
  EXPECT_EQ(again.report.at("variants"), ran.report.at("variants"));

  const Json tuned = read_json(project.out / "tuned.json");
  EXPECT_EQ(tuned.at("lto"),
            variants_of(ran).at(ran.report.at("shipped")).at("settings").at("lto"));
  project.edit("CMakeLists.txt", "answer 42", "answer 7");
  const Ran direct =
      run_program({.args = {built_program("pgo-build"), "--pipeline", project.out / "tuned.json",
                            "--out-dir", project.out, "--benchmark-time=0.05"},
                   .cwd = "/"},
                  project.out);
  ASSERT_EQ(direct.exit_code, 0) << direct.err;
  EXPECT_THAT(direct.ran(), Not(Contains(StartsWith("tune."))));
  EXPECT_THAT(to_line(direct.report), HasSubstr("clang 19"));
  EXPECT_EQ(output_of({.args = {app}}), "7\n");
  EXPECT_THAT(project.succeed(bounded).ran(), Contains("tune.plain.build"));
}

TEST(Tune, RefusesWhatCannotWorkBeforeAnyBuild) {
  const Project project;
  const std::map<std::string, Strings> refusals = {
      {"--tune needs a benchmark", {"--tune"}},
      {"--tune-time needs --tune", {"--tune-time=5"}},
      {"--tune-allow needs --tune", {"--tune-allow=all"}},
      {"did you mean non-pie", {"--tune", "--measure", "--tune-allow=compiler,nonpie"}},
      {"cannot stop at a step", {"--tune", "--measure", "--until=optimized.build"}}};
  for (const auto& [message, args] : refusals) {
    const Ran ran = project.run(args);
    EXPECT_EQ(ran.exit_code, 2) << message;
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
  EXPECT_FALSE(fs::exists(project.out / "baseline"));
}

TEST(TuningBenchmark, GivesARowForEachProjectAndTheMean) {
  const Project project;
  project.pipeline(R"({"benchmark": [{"run": ["${target:app}", "2000"]}]})");
  const Strings lines =
      split(output_of({.args = {"python3", checkout_path("benchmarks/tuning.py"), "--program",
                                built_program("pgo-build"), "--flag=--benchmark-time=0.05",
                                "--tune-time=0.001", project.scratch / "work", project.source}}),
            '\n');
  ASSERT_EQ(lines.size(), 4U);
  EXPECT_THAT(lines[2],
              testing::MatchesRegex(R"(\| source( \| [0-9.]+x[^|]*){3} \| [0-9.]+ \| .*)"));
  EXPECT_THAT(lines[3], StartsWith("| Geometric mean |"));
}

} // namespace
} // namespace pgo_build::test
