// The terminal's table and the Markdown summary.
#include "pgo_build/report/summary.hpp"
#include "report/sample.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

TEST(Table, ShowsEachVariant) {
  EXPECT_EQ(split(render_table(full_report()), '\n'),
            Strings({("Variant   Speedup    95% interval      Time     CPU    Memory       Size"
                      "  Profile applied  Shipped"),
                     "baseline                                                       146.5 KiB",
                     ("pgo         1.31x  1.28x to 1.34x                              136.7 KiB"
                      "            99.8%"),
                     ("bolt        1.36x  1.32x to 1.40x  250.0 ms  1.50 s  30.0 MiB    4.2 MiB"
                      "            99.8%      yes"),
                     "bolt: with bolt=on; beat pgo at 1.04x (1.01x to 1.07x)"}));
}

TEST(Table, ShowsWhatEachCandidateOfASearchChanged) {
  const RunReport report{
      .variants = {{.name = "a", .settings = {{"lto", "off"}, {"pgo", "ir"}}},
                   {.name = "b",
                    .settings = {{"lto", "full"}, {"pgo", "ir"}},
                    .against = "a",
                    .gain = Interval{0.9, 0.8, 0.95}},
                   {.name = "c", .against = "a", .dropped = "it printed other output"}},
      .searched = true};
  EXPECT_EQ(
      variant_changes(report),
      Strings({"a: with lto=off, pgo=ir", "b: with lto=full; lost to a at 0.90x (0.80x to 0.95x)",
               "c: dropped: it printed other output"}));
}

TEST(Table, LeavesOutWhatIsUnknown) {
  EXPECT_EQ(render_table({}), "");
  EXPECT_EQ(render_table({.variants = {{.name = "pgo", .size_bytes = 10}}}),
            "Variant  Size\npgo      10 B\n");
}

TEST(Markdown, HasTheOutcomeAndTheTable) {
  const std::string text = render_markdown(full_report());
  EXPECT_THAT(text, HasSubstr("Training coverage: 93.0%. Steps: 6 ran, in 1m 20s."));
  EXPECT_THAT(text,
              HasSubstr("| `pgo` | 1.31x | 1.28x to 1.34x |  |  |  | 136.7 KiB | 99.8% |  |\n"));
  EXPECT_THAT(text, HasSubstr("- `step(int)`: `its control flow changed`\n"));
}

TEST(Markdown, ANameCannotLeaveItsCodeSpanOrBlock) {
  RunReport report = report_naming("<b>[a](b)\n```\n# c`");
  EXPECT_THAT(render_markdown(report), HasSubstr("- ```` bolt: with <b>"));
  report.variants.pop_back();
  const std::string text = render_markdown(report);
  const std::string block = "````text\n<b>[a](b)\n```\n# c`\n````\n";
  const std::string span = "```` <b>[a](b)\\x0a```\\x0a# c` ````";
  EXPECT_THAT(text, HasSubstr(block));
  EXPECT_THAT(text, HasSubstr("- " + span + "\n"));
  EXPECT_THAT(replace_all(replace_all(text, block, ""), span, ""), testing::Not(HasSubstr("<b>")));
}

TEST(Markdown, StaysSmallHoweverMuchWentWrong) {
  RunReport report = full_report();
  report.warnings.assign(300, std::string(4000, 'w'));
  report.error = join(report.warnings, "\n") + "\n  fix: this";
  const std::string text = render_markdown(report);
  EXPECT_LT(text.size(), 100000U);
  EXPECT_THAT(text, HasSubstr("and 280 more in report.json"));
  EXPECT_THAT(text, HasSubstr("fix: this"));
}

} // namespace
} // namespace pgo_build::test
