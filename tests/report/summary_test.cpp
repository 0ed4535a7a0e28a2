// The headline, the terminal's table and the Markdown summary.
#include "pgo_build/report/summary.hpp"
#include "report/sample.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

TEST(Headline, ClaimsNoMoreThanTheInterval) {
  RunReport report = full_report();
  EXPECT_EQ(headline(report), "Shipped bolt, 1.36x as fast as the baseline");
  report.variants.back().speedup = {1.05, 0.99, 1.11};
  EXPECT_EQ(headline(report), "Shipped bolt, not measurably faster than the baseline");
  report.variants.back().speedup = {0.9, 0.88, 0.92};
  EXPECT_EQ(headline(report), "Shipped bolt, slower than the baseline at 0.90x");
  report.status = "interrupted";
  EXPECT_EQ(headline(report), "The run was interrupted");
}

TEST(Table, ShowsEachVariant) {
  EXPECT_EQ(render_table(full_report()),
            "Variant   Speedup    95% interval       Size  Profile applied  Shipped\n"
            "baseline                           146.5 KiB\n"
            "pgo         1.31x  1.28x to 1.34x  136.7 KiB            99.8%\n"
            "bolt        1.36x  1.32x to 1.40x    4.2 MiB            99.8%      yes\n");
}

TEST(Table, LeavesOutWhatIsUnknown) {
  EXPECT_EQ(render_table({}), "");
  EXPECT_EQ(render_table({.variants = {{.name = "pgo", .size_bytes = 10}}}),
            "Variant  Size\npgo      10 B\n");
}

TEST(Markdown, HasTheOutcomeAndTheTable) {
  const std::string text = render_markdown(full_report());
  EXPECT_THAT(text, HasSubstr("1.36x as fast as the baseline.** Steps: 6 ran, in 1m 20s."));
  EXPECT_THAT(text, HasSubstr("| `pgo` | 1.31x | 1.28x to 1.34x | 136.7 KiB | 99.8% |  |\n"));
  EXPECT_THAT(text, HasSubstr("- `step(int)`: `its control flow changed`\n"));
}

TEST(Markdown, ANameCannotLeaveItsCodeSpanOrBlock) {
  const std::string text = render_markdown(report_naming("<b>[a](b)\n```\n# c`"));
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
