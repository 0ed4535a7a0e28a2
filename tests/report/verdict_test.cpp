// The verdict: its word, its warnings and its advice.
#include "pgo_build/report/verdict.hpp"
#include "pgo_build/support/json.hpp"
#include "report/sample.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RunReport shipping_at(const std::optional<Interval>& speedup) {
  return {.status = "ok", .variants = {{.name = "pgo", .speedup = speedup}}, .shipped = "pgo"};
}

void expect_verdict(const RunReport& report, const Json& name, const std::string& headline) {
  EXPECT_EQ(parse_json(render_json(report))["verdict"], name);
  EXPECT_THAT(render_verdict(report), testing::StartsWith(headline + "."));
  EXPECT_THAT(render_html(report), HasSubstr("<h1>" + headline + "</h1>"));
  EXPECT_THAT(render_markdown(report), HasSubstr("**" + headline + ".**"));
}

TEST(Verdict, ClaimsNoMoreThanTheIntervalAndIsTheSameEverywhere) {
  expect_verdict(shipping_at({{1.36, 1.32, 1.4}}), "faster",
                 "Faster: pgo shipped, and is 1.36x as fast as the baseline");
  expect_verdict(shipping_at({{1.004, 1.001, 1.007}}), "faster",
                 "Faster: pgo shipped, and is 1.004x as fast as the baseline");
  expect_verdict(shipping_at({{1.5, 1, 2.25}}), "unproven",
                 "Unproven: pgo shipped, but is not measurably faster than the baseline");
  expect_verdict(shipping_at({{0.8, 0.78, 0.82}}), "slower",
                 "Slower: pgo shipped, but takes 25.0% longer than the baseline");
  expect_verdict(shipping_at({}), "unmeasured",
                 "Not measured: pgo shipped, with no proof that it beats a Release build");
  expect_verdict({.status = "ok", .shipped = "baseline"}, "baseline",
                 "No gain: the baseline shipped, since no other variant was measurably faster");
  expect_verdict({.status = "ok"}, nullptr, "Stopped as asked: nothing shipped");
  expect_verdict({.status = "interrupted"}, nullptr, "The run was interrupted");
}

TEST(Verdict, TimingsUnderAnEmulatorProveNothing) {
  RunReport report = shipping_at({{2, 1.9, 2.1}});
  report.emulator = "qemu-aarch64";
  expect_verdict(report, "unproven",
                 "Unproven: pgo shipped, but timings under an emulator prove nothing");
  EXPECT_THAT(verdict_of(report).next, ElementsAre(HasSubstr("real device")));
}

TEST(Verdict, ARunningJobIsNotCalledInterrupted) {
  const RunReport report{.status = "interrupted", .exit_code = 137, .running = true};
  expect_verdict(report, nullptr, "Still running");
  EXPECT_THAT(render_html(report), testing::Not(HasSubstr("interrupted")));
}

TEST(Verdict, AFailureLeadsWithItsStepAndTheFirstError) {
  const RunReport early = report_failing(
      "optimized.build", failure("ninja exited with 1", "mend it",
                                 {"command: echo error: no", "first error: a.c:1: error: early",
                                  "| b.c:2: error: late"}));
  expect_verdict(early, nullptr, "Failed in optimized.build: nothing shipped");
  EXPECT_THAT(verdict_of(early).concerns, ElementsAre("a.c:1: error: early"));
  const Error late = failure("ninja exited with 1", "", {"| FAILED: b.o", "| b.c:2: error: late"});
  EXPECT_THAT(verdict_of(report_failing("optimized.build", late)).concerns,
              ElementsAre("b.c:2: error: late"));
  expect_verdict(
      report_failing("measure.gate", failure("too slow", "").of_kind(Error::Kind::TooSlow)),
      nullptr, "Missed --min-speedup: nothing shipped");
}

TEST(Verdict, RepeatsFiveWarningsFromTheLastStepBack) {
  RunReport report = shipping_at({});
  for (const std::string name : {"a", "b", "c", "d", "e", "f"})
    report.steps.push_back({.id = name, .warnings = {name + "\nand its details"}});
  EXPECT_THAT(verdict_of(report).concerns, ElementsAre("f", "e", "d", "c", "b"));
}

TEST(Verdict, AFailureAfterShippingKeepsWhatWasProved) {
  RunReport report = report_failing("final.package", failure("the disk is full", ""));
  report.shipped = "bolt";
  expect_verdict(report, "faster", "Failed in final.package");
  EXPECT_THAT(verdict_of(report).detail, HasSubstr("bolt shipped"));
}

TEST(Verdict, SaysTheSpeedTheWarningsAndWhatToTry) {
  RunReport report = shipping_at({{0.9, 0.88, 0.92}});
  report.training_coverage = 0.4;
  report.steps = {{.id = "train.a", .warnings = {"counts were lost\n  in a worker"}},
                  {.id = "profile.coverage", .warnings = {"training covered only 40%"}}};
  EXPECT_EQ(render_verdict(report),
            "Slower: pgo shipped, but takes 11.1% longer than the baseline.\n"
            "  Its speedup is 0.90x, with a 95% interval of 0.88x to 0.92x.\n"
            "  - training covered only 40%\n"
            "  - counts were lost\n"
            "  next: add --ship best, which ships the baseline unless a variant measurably beats "
            "it\n"
            "  next: add a training workload that runs the untrained functions");
}

TEST(Verdict, AdvisesByTheFigures) {
  const auto advice = [](RunReport report, const std::function<void(RunReport&)>& change) {
    change(report);
    return join(verdict_of(report).next, "\n");
  };
  const RunReport faster = shipping_at({{1.2, 1.1, 1.3}});
  const RunReport unproven = shipping_at({{1.01, 0.99, 1.03}});
  EXPECT_THAT(verdict_of(faster).next, ElementsAre(HasSubstr("use the files")));
  EXPECT_THAT(verdict_of(unproven).next, ElementsAre(HasSubstr("--tune")));
  EXPECT_THAT(verdict_of(shipping_at({})).next, ElementsAre(HasSubstr("--measure")));
  RunReport idle = shipping_at({});
  idle.training = {{"usage", 1}};
  idle.hottest = {{"main", 3}};
  EXPECT_THAT(verdict_of(idle).next, ElementsAre(HasSubstr("real input"), HasSubstr("--measure")));
  EXPECT_EQ(advice(unproven, [](RunReport& r) { r.searched = true; }), "");
  EXPECT_THAT(advice(unproven, [](RunReport& r) { r.noisy = true; }), HasSubstr("quiet machine"));
  EXPECT_THAT(advice(faster, [](RunReport& r) { r.timed_training = true; }),
              HasSubstr("--benchmark"));
  EXPECT_THAT(advice(faster, [](RunReport& r) { r.profile_applied = 0.5; }),
              HasSubstr("train again"));
  EXPECT_THAT(advice(faster, [](RunReport& r) { r.uninstrumented = {"libcore.a"}; }),
              HasSubstr("--external-projects"));
  EXPECT_EQ(advice(faster, [](RunReport& r) { r.uninstrumented = {"lib/decode_amd64.S"}; }),
            "use the files in final/");
  EXPECT_THAT(advice(faster, [](RunReport& r) { r.unreachable = {{"the allocator", 0.4}}; }),
              HasSubstr("--allocator"));
  EXPECT_THAT(advice(faster, [](RunReport& r) { r.variants[0].benchmarks["b"] = {.8, .7, .9}; }),
              HasSubstr("which got slower"));
}

} // namespace
} // namespace pgo_build::test
