// Text, figures, time left and the critical path.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/progress.hpp"
#include "pgo_build/report/timeline.hpp"
#include "pgo_build/support/json.hpp"
#include "report/sample.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace pgo_build::test {
namespace {

TEST(Printable, SpellsOutWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("é 日本\t\x1b[2J\r\n"), "é 日本 \\x1b[2J\\x0d\\x0a");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
  EXPECT_EQ(printable("\xc0\x9b \xed\xa0\x80 \xe6"), "\\xc0\\x9b \\xed\\xa0\\x80 \\xe6");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\xe2\\x80\\xae");
}

TEST(Printable, AnyBytesBecomeValidTextThatFits) {
  EXPECT_TRUE(rc::check([](const std::string& bytes, std::uint8_t columns) {
    const std::string shown = fit_columns(bytes, columns);
    RC_ASSERT(parse_json(Json(shown).dump()) == shown); // dump refuses invalid UTF-8.
    RC_ASSERT(std::ranges::none_of(shown, [](unsigned char c) { return c < 0x20 || c == 0x7f; }));
    const auto letters = std::ranges::count_if(shown, [](unsigned char c) { return c / 64 != 2; });
    RC_ASSERT(letters <= columns);
  }));
}

TEST(Printable, CutsBetweenCharactersAndCountsWideOnesTwice) {
  EXPECT_EQ(fit_columns("abcdef", 6), "abcdef");
  EXPECT_EQ(fit_columns("abcdefg", 6), "abc...");
  EXPECT_EQ(fit_columns("日本語日本語", 8), "日本...");
}

TEST(Figures, RoundIntoTheNextUnit) {
  EXPECT_EQ(show_duration(0.44), "0.4s");
  EXPECT_EQ(show_duration(59.7), "1m 00s");
  EXPECT_EQ(show_duration(9060), "2h 31m");
  EXPECT_EQ(show_size(1023), "1023 B");
  EXPECT_EQ(show_size(1048575), "1.0 MiB");
  EXPECT_EQ(show_count(123456), "123,456");
}

TEST(Figures, OnlyAllIsAHundredPercent) {
  EXPECT_EQ(show_share(1), "100%");
  EXPECT_EQ(show_share(0.99999), "99.9%");
  EXPECT_EQ(show_share(0.00001), "<0.1%");
}

TEST(FunctionNames, AreDemangledOnlyIfMangled) {
  EXPECT_EQ(read_function_name("a;b.cpp;_ZL4stepi").name, "step(int)");
  EXPECT_EQ(read_function_name("a;b.cpp;_ZL4stepi").file, "a;b.cpp");
  EXPECT_EQ(read_function_name("f").name, "f");
  EXPECT_EQ(read_function_name("_Z9short").name, "_Z9short");
}

TEST(TimeLeft, FollowsThePaceOfTheCurrentBuild) {
  Progress progress;
  progress.start("build", Seconds(0));
  progress.start("train", Seconds(5));
  progress.count("build", 100, 500, Seconds(10));
  EXPECT_EQ(progress.describe(Seconds(11)), "build 100/500 | train 6.0s");
  EXPECT_TRUE(progress.finish("train"));
  progress.count("build", 200, 500, Seconds(70));
  EXPECT_EQ(progress.describe(Seconds(70)), "build 200/500, 3m 00s left");
  progress.weigh("build", 0.1);
  EXPECT_EQ(progress.describe(Seconds(70)), "build 200/500, 9m 00s left");
  progress.count("build", 1, 10, Seconds(100));
  progress.count("build", 6, 10, Seconds(105));
  EXPECT_EQ(progress.describe(Seconds(105)), "build 6/10, 4s left");
}

TEST(TimeLeft, ReachesALogEveryHalfMinute) {
  Progress progress;
  EXPECT_FALSE(progress.due_in_log(Seconds(99)));
  progress.start("build", Seconds(100));
  std::vector<int> due;
  for (int second = 100; second < 200; ++second)
    if (progress.due_in_log(Seconds(second)))
      due.push_back(second);
  EXPECT_THAT(due, testing::ElementsAre(130, 160, 190));
}

TEST(CriticalPath, IsTheLongestChainInAnyOrder) {
  std::vector<StepResult> steps = full_report().steps;
  steps.push_back({.id = "final.install", .after = {"benchmark.unseen"}});
  std::ranges::reverse(steps);
  EXPECT_THAT(critical_path(steps),
              testing::UnorderedElementsAre("instrumented.build", "train.parse", "optimized.build",
                                            "benchmark.unseen"));
}

TEST(CriticalPath, EndsInALastStepThatTookNoTime) {
  EXPECT_THAT(critical_path({ran_step("a", {}, 0, 1), ran_step("b", {"a"}, 1, 0)}),
              testing::ElementsAre("a", "b"));
}

} // namespace
} // namespace pgo_build::test
