// clang's other kinds of profile: context-sensitive, sampled, contextual and stored.
#include "harness/any_builder.hpp"
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

Json shown(const fs::path& profile) {
  return parse_json(profile_command({"show", profile, "--json"}).out);
}

std::string shipped_code(const Project& project) {
  return instructions_of(project.out / "final/bin/app");
}

/// `work` goes both ways equally often, but each of its two callers always sends it one way.
/// `app -N` swaps them, which only a profile that knows the callers can tell from `app N`.
void write_two_callers(const Project& project) {
  project.write("main.c", R"(#include <stdio.h>
#include <stdlib.h>

volatile unsigned seen;
volatile int modes[2];
__attribute__((noinline)) void note(unsigned value) { seen += value; }

unsigned work(int mode, unsigned value) {
  if (mode) {
    note(value);
    note(seen);
    return value * 31 + seen % 7;
  }
  note(seen ^ 9);
  return value + seen % 11;
}

__attribute__((noinline)) unsigned serve(unsigned value) {
  const unsigned first = work(modes[0], value);
  return first + work(modes[1], first);
}

__attribute__((noinline)) void idle(void) { note(1); }

int main(int argc, char **argv) {
  const int rounds = atoi(argv[argc - 1]);
  unsigned total = 0;
  modes[rounds > 0] = 1;
  for (int left = abs(rounds); left > 0; --left)
    total += serve(left);
  printf("%u\n", total);
  return 0;
}
)");
}

class ContextSensitive : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Lto, ContextSensitive, testing::Values("off", "thin"),
                         [](const auto& info) { return info.param; });

TEST_P(ContextSensitive, TheSecondRoundChangesTheCode) {
  const Project project(GetParam() == std::string("thin") ? 22 : 19);
  write_two_callers(project);
  const std::string lto = std::string("--lto=") + GetParam();
  project.succeed({lto});
  const std::string one_round = shipped_code(project);
  const std::string output = printed(project.out / "final/bin/app");
  EXPECT_EQ(shown(project.out / "pgo_profile.prof")["context_sensitive_count"], 0);

  const Ran ran = project.succeed({lto, "--pgo=cs"});
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_GE(shown(project.out / "pgo_profile.prof")["context_sensitive_count"], 2000);
  EXPECT_NE(shipped_code(project), one_round);
  EXPECT_EQ(printed(project.out / "final/bin/app"), output);
}

TEST_P(AnyBuilder, PlainSamplesChangeTheCode) {
  const Project project(GetParam(), 22);
  write_lopsided_program(project);
  project.pipeline(R"({"pgo": "sample", "train": [{"run": ["${target:app}", "20000000"]}]})");
  const Ran ran = project.succeed();
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(shown(project.out / "pgo_profile.prof")["kind"], "sample");
  EXPECT_GT(largest_count(project.out / "pgo_profile.prof", "work"), 0U);
  // The sampled build has the same flags but the profile.
  EXPECT_NE(shipped_code(project), instructions_of(project.built("instrumented")));
  EXPECT_EQ(printed(project.out / "final/bin/app"), printed(project.built("instrumented")));

  const fs::path other = project.scratch.write("other.prof", "parse:900:10\n 1: 900\n");
  EXPECT_TRUE(ends_with(project.run({"--use-profile", other}), 1, {"another program"}));
}

TEST(SampleMode, BranchStacksGiveTrueCounts) {
  Project project;
  write_lopsided_program(project);
  use_single_stepping_perf(project);
  project.pipeline(R"({"pgo": "sample", "lto": "thin",
                       "train": [{"run": ["${target:app}", "100"], "weight": 2}]})");
  project.succeed();
  const Ran text = profile_command(
      {"merge", project.out / "pgo_profile.prof", "--text", "-o", project.scratch / "text"});
  ASSERT_EQ(text.exit_code, 0) << text.err;
  EXPECT_THAT(read_file(project.scratch / "text"), HasSubstr(" work:200\n"));
  EXPECT_NE(shipped_code(project), instructions_of(project.out / "instrumented/app"));
}

TEST_P(AnyBuilder, WithContextsEachCallSiteHasItsOwnCountersAndTheyChangeTheCode) {
  const Project project(GetParam(), 22);
  write_two_callers(project);
  project.pipeline(R"({"pgo": "contextual", "contextual_roots": ["serve"]})");
  EXPECT_EQ(project.succeed().warnings(), "");
  const fs::path profile = project.out / "pgo_profile.prof";
  const Json root = shown(profile)["roots"].at(0);
  EXPECT_EQ(root["name"], "serve");
  EXPECT_EQ(root["entries"], 1000);
  ASSERT_EQ(root["callees"].size(), 2U);
  EXPECT_NE(root["callees"][0]["counters"], root["callees"][1]["counters"]);
  EXPECT_THAT(profile_command({"show", profile}).out, HasSubstr("call 1: work [1000"));

  const std::string one_way = shipped_code(project);
  EXPECT_EQ(printed(project.out / "final/bin/app"), printed(project.built("instrumented")));
  project.edit("pgo-build.json", "\"1000\"", "\"-1000\"");
  project.succeed();
  EXPECT_NE(shipped_code(project), one_way);
}

INSTANTIATE_TEST_SUITE_P(With, AnyBuilder, each_builder(), builder_name);

TEST(ContextualMode, ShipsLibrariesAndTakesBolt) {
  const Project project(22);
  split_into_library(project, "STATIC", "add_library(shared SHARED work.c)");
  project.pipeline(R"({"targets": ["app", "work", "shared"]})");
  project.pipeline(R"({"pgo": "contextual", "contextual_roots": ["work"], "bolt": "instrument"})");
  project.succeed();
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
  output_of({.args = {"gcc", project.source / "main.c", project.out / "final/lib/libwork.a", "-o",
                      project.scratch / "user"}});
  EXPECT_EQ(printed(project.scratch / "user"), sum_for_1000);
}

TEST(ContextualMode, RefusesAnOldCompilerAndUselessRoots) {
  const Project project(22);
  write_two_callers(project);
  project.pipeline(R"({"pgo": "contextual", "contextual_roots": ["serve", "idel"]})");
  EXPECT_TRUE(ends_with(project.run({"--compiler", llvm_tool(19, "clang")}), 2, {"22 or later"}));
  EXPECT_TRUE(ends_with(project.run(), 1, {"\"idel\" is no function"}));
  project.pipeline(R"({"contextual_roots": ["serve", "idle"]})");
  EXPECT_TRUE(ends_with(project.run(), 1, {"\"idle\" never ran"}));
  EXPECT_FALSE(fs::exists(project.out / "pgo_profile.prof"));
}

TEST(StoredProfiles, AreWeightedMergedShownAndRefusedWhenTooNew) {
  const Project project(22);
  project.succeed({"--no-optimized-build"});
  const fs::path stored = project.source / "kept/monday.prof";
  write_file(stored, read_file(project.out / "pgo_profile.prof"));
  project.pipeline(R"({"train": [{"name": "loop", "run": ["${target:app}", "1000"]},
                                 {"name": "production", "profile": ["kept"], "weight": 4}]})");
  const Ran ran = project.succeed({"--no-optimized-build"});
  EXPECT_EQ(project.count_of("work"), 5000U);
  EXPECT_EQ(ran.report["training"][1]["share"], 0.8);

  const fs::path sum = project.scratch / "sum";
  EXPECT_EQ(profile_command(
                {"merge", "--weighted-input=3," + stored.string(), stored.parent_path(), "-o", sum})
                .exit_code,
            0);
  EXPECT_EQ(largest_count(sum, "work"), 4000U);
  const fs::path bolt = project.scratch.write("app.fdata", "1 main 4 1 work 0 0 9\n");
  for (const std::string& wrong : {"--weighted-input=0," + stored.string(), bolt.string()})
    EXPECT_TRUE(ends_with(profile_command({"merge", stored, wrong, "-o", sum}), 2, {"fix: "}));
  EXPECT_EQ(largest_count(sum, "work"), 4000U);
  EXPECT_TRUE(ends_with(profile_command({"show", project.scratch / "absent"}), 2, {"absent"}));

  const Project older(19);
  EXPECT_TRUE(ends_with(older.run({"--use-profile", stored}), 2, {"llvm-profdata merge --text"}));
  EXPECT_FALSE(fs::exists(older.out / "optimized/app"));
}

TEST(StoredProfile, MergedByHandIsStillReadByTheCompilerThatMadeIt) {
  const Project project(19);
  project.succeed({"--no-optimized-build"});
  const fs::path sum = project.scratch / "sum";
  ASSERT_EQ(profile_command({"merge", project.out / "pgo_profile.prof", "-o", sum}).exit_code, 0);
  EXPECT_EQ(project.succeed({"--use-profile", sum}).report["profile_applied"], 1.0);
}

} // namespace
} // namespace pgo_build::test
