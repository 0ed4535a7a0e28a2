// Reports for the renderers' tests. Their figures are made up.
#include "report/sample.hpp"

namespace pgo_build::test {

StepResult ran_step(const std::string& id, const Strings& after, double start, double wall) {
  const Usage usage{.cpu_seconds = wall * 2, .max_rss_bytes = 200U << 20U};
  return {.id = id,
          .after = after,
          .status = StepStatus::Ran,
          .reason = "no earlier result",
          .start_seconds = start,
          .wall_seconds = wall,
          .usage = usage,
          .spent = {wall, usage},
          .log = "/out/logs/" + id + ".log"};
}

RunReport full_report() {
  return {
      .status = "ok",
      .project = "app",
      .compiler = "clang 19.1.4",
      .steps = {ran_step("instrumented.build", {}, 0, 20), ran_step("baseline.build", {}, 0, 25),
                ran_step("train.parse", {"instrumented.build"}, 20, 10),
                ran_step("train.sort", {"instrumented.build"}, 25, 2),
                ran_step("optimized.build", {"train.sort", "train.parse"}, 30, 10),
                ran_step("benchmark.unseen", {"baseline.build", "optimized.build"}, 40, 40)},
      .profile = "/out/pgo_profile.prof",
      .artifacts = {{"app", "/out/final/bin/app"}},
      .training = {{"parse", 0.75}, {"sort", 0.25}},
      .profile_applied = 0.998,
      .hottest = {{"_ZN3app5parseERKSt6vectorIiSaIiEE", 1204000}, {"src/sort.c;f", 300000}},
      .lost = {{"_Z4stepi", 3000, "its control flow changed"}},
      .parse_cache = {.parsed = 8, .reused = 16, .direct = {{"C source", 3}}},
      .variants = {{.name = "baseline", .size_bytes = 150000},
                   {.name = "pgo",
                    .size_bytes = 140000,
                    .speedup = Interval{1.31, 1.28, 1.34},
                    .benchmarks = {{"large", {1.4, 1.35, 1.45}}, {"small", {1.22, 1.18, 1.26}}}},
                   {.name = "bolt",
                    .size_bytes = 4400000,
                    .speedup = Interval{1.36, 1.32, 1.4},
                    .settings = {{"bolt", "on"}},
                    .against = "pgo",
                    .gain = Interval{1.04, 1.01, 1.07},
                    .timing = Timing{0.25, 1.5, 30U << 20U}}},
      .shipped = "bolt",
      .bolt_mode = "perf",
      .perf_event = "cpu-clock",
      .bolt = {{"bin/app", 400, 120, {1000000, 600000}}},
      .warnings = {"workload \"parse\" drowns the others"},
      .date = "2026-01-31T09:30:00Z",
      .revision = "0123456789abcdef0123456789abcdef01234567-dirty",
      .command = "pgo-build --bolt=perf",
      .training_coverage = 0.93,
      .untrained = {{"_Z6escapec", 52000}},
      .uninstrumented = {"core/libcore.a"},
      .unreachable_share = 0.15,
      .unreachable = {{"the allocator", 0.11}, {"the kernel", 0.04}},
      .needed_libraries = {"libc.so.6"},
      .least_glibc = "2.34",
      .shipped_sizes = {{"app", 2300000}}};
}

RunReport report_failing(const std::string& step, const Error& error) {
  RunReport report = full_report();
  report.status = "failed";
  report.exit_code = static_cast<int>(error.code);
  report.error = error.render();
  report.failed_step = step;
  report.shipped.clear();
  report.steps.push_back(ran_step(step, {}, 80, 1));
  report.steps.back().status = StepStatus::Failed;
  report.steps.back().error = error;
  return report;
}

RunReport report_naming(const std::string& text) {
  RunReport report = full_report();
  report.error = report.project = report.compiler = report.perf_event = text;
  report.steps.back().id = report.steps.back().reason = text;
  report.profile = text;
  report.artifacts = {{text, text}};
  report.training.front().name = text;
  report.hottest.front().name = text;
  report.lost = {{text, 1, text}};
  report.parse_cache.direct[text] = 1;
  report.variants[1].benchmarks[text] = {1, 0.9, 1.1};
  report.bolt.front().file = text;
  report.warnings = report.uninstrumented = report.needed_libraries = {text};
  report.steps.front().log = report.command = report.revision = text;
  report.untrained.front().name = report.unreachable.front().name = text;
  report.variants.back().settings[text] = report.variants.back().dropped = text;
  return report;
}

} // namespace pgo_build::test
