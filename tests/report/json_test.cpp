// report.json.
#include "pgo_build/support/json.hpp"
#include "pgo_build/support/version.hpp"
#include "report/sample.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

Json parsed_report(const RunReport& report) { return parse_json(render_json(report)); }

TEST(ReportJson, ARunThatDidNothingStillHasEveryField) {
  Json json = parsed_report({.status = "failed", .exit_code = 2, .error = "no compiler"});
  EXPECT_EQ(json["pgo_build_version"], pgo_build_version());
  json.erase("pgo_build_version");
  EXPECT_EQ(json, parse_json(R"({
    "version": 1, "status": "failed", "exit_code": 2, "error": "no compiler", "project": null,
    "compiler": null, "steps": [], "profile": null, "artifacts": {}, "training": [],
    "profile_applied": null, "hottest": [], "lost": [], "variants": [], "shipped": null,
    "reference": null, "tests": {},
    "parse_cache": {"parsed": 0, "reused": 0, "direct": {}},
    "bolt": {"mode": null, "perf_event": null, "files": []}, "warnings": [],
    "date": null, "revision": null, "command": null, "emulator": null, "training_coverage": null,
    "untrained": [], "uninstrumented": [], "unreachable_share": null, "unreachable": [],
    "profile_age_commits": null, "needed_libraries": [], "least_glibc": null,
    "shipped_sizes": {}, "verdict": null, "next": [], "running": false, "timed_training": false,
    "metrics": {}, "rebuild_command": null, "least_cpu": null, "remote": null,
    "noisy": false, "retrained": false, "exported": null,
    "headline": "The run failed with exit code 2: nothing shipped"})"));
}

TEST(ReportJson, HoldsTheResults) {
  const Json json = parsed_report(full_report());
  EXPECT_EQ(json["profile"], "/out/pgo_profile.prof");
  EXPECT_EQ(json["artifacts"], parse_json(R"({"app": "/out/final/bin/app"})"));
  EXPECT_EQ(json["training"][0], parse_json(R"({"name": "parse", "share": 0.75})"));
  EXPECT_EQ(json["profile_applied"], 0.998);
  EXPECT_EQ(json["parse_cache"],
            parse_json(R"({"parsed": 8, "reused": 16, "direct": {"C source": 3}})"));
  EXPECT_EQ(json["shipped"], "bolt");
  EXPECT_EQ(json["lost"][0]["demangled"], "step(int)");
  EXPECT_EQ(json["bolt"]["files"][0]["taken_branches_after"], 600000);
  EXPECT_EQ(json["untrained"][0]["demangled"], "escape(char)");
  EXPECT_EQ(json["variants"][2]["settings"], parse_json(R"({"bolt": "on"})"));
  EXPECT_EQ(json["variants"][2]["gain"]["ratio"], 1.04);
  EXPECT_EQ(json["variants"][2]["timing"]["cpu_seconds"], 1.5);
}

TEST(ReportJson, OnlyAMeasuredVariantHasASpeedup) {
  const Json variants = parsed_report(full_report())["variants"];
  EXPECT_FALSE(variants[0].contains("speedup"));
  EXPECT_EQ(variants[1]["speedup"], parse_json(R"({"ratio": 1.31, "low": 1.28, "high": 1.34})"));
}

TEST(ReportJson, DescribesAFailedStep) {
  StepResult step = ran_step("train.a", {"instrumented.build"}, 1, 2);
  step.status = StepStatus::Failed;
  step.error = failure("it crashed", "mend it");
  step.spent = {.wall_seconds = 6, .usage = {.cpu_seconds = 10, .max_rss_bytes = 7}};
  EXPECT_EQ(parsed_report({.steps = {step}})["steps"][0], parse_json(R"({
    "id": "train.a", "status": "failed", "reason": "no earlier result", "critical": true,
    "after": ["instrumented.build"], "start_seconds": 1, "wall_seconds": 2, "cpu_seconds": 4,
    "max_rss_bytes": 209715200, "log": "/out/logs/train.a.log", "warnings": [],
    "spent": {"wall_seconds": 6, "cpu_seconds": 10, "max_rss_bytes": 7},
    "error": "it crashed\n  fix: mend it"})"));
}

TEST(ReportJson, ReplacesInvalidUtf8AndKeepsTheRest) {
  const Json json = parsed_report(report_naming("\xff\"é\x1b"));
  EXPECT_EQ(json["warnings"][0], "\uFFFD\"é\x1b");
  EXPECT_TRUE(json["artifacts"].contains("\uFFFD\"é\x1b"));
}

} // namespace
} // namespace pgo_build::test
