// The verdict's headline and the warnings that it repeats, and the verdict for the terminal.
#include "pgo_build/report/verdict.hpp"

#include "pgo_build/report/display.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace pgo_build {
namespace {

constexpr std::size_t most_concerns = 5;

std::string opening_line(const std::string& text) { return text.substr(0, text.find('\n')); }

/// The later a step, the nearer its warnings are to the result.
Strings concerns_of(const RunReport& report) {
  Strings concerns;
  for (const StepResult& step : std::views::reverse(report.steps))
    for (const std::string& warning : step.warnings)
      append_new(concerns, {opening_line(warning)});
  concerns.resize(std::min(concerns.size(), most_concerns));
  return concerns;
}

/// The first error that a compiler, a linker or CMake printed; otherwise our own first line.
std::string root_of_error(const std::string& error) {
  for (const std::string& line : split(error, '\n'))
    for (const std::string_view mark : {"  first error: ", "  | "})
      if (line.starts_with(mark) &&
          (contains(line.substr(mark.size()), "error: ") || contains(line, "CMake Error")))
        return line.substr(mark.size());
  return opening_line(error);
}

Verdict verdict_on_failure(const RunReport& report) {
  const StepResult* step = failed_step(report);
  Verdict verdict{.tone = Tone::Bad};
  if (step != nullptr && step->error && step->error->kind == Error::Kind::TooSlow)
    verdict.headline = "Missed --min-speedup";
  else if (step != nullptr)
    verdict.headline = "Failed in " + step->id;
  else
    verdict.headline = fmt::format("The run failed with exit code {}", report.exit_code);
  if (report.shipped.empty())
    verdict.headline += ": nothing shipped";
  if (!report.error.empty())
    verdict.concerns = {root_of_error(report.error)};
  if (report.exit_code == static_cast<int>(ExitCode::GateFailed))
    append(verdict.concerns, concerns_of(report));
  return verdict;
}

/// Such as " in CPU time".
std::string measure_of(const RunReport& report) {
  const auto by_cpu =
      std::ranges::count_if(report.metrics, [](const auto& one) { return one.second == "cpu"; });
  if (report.metrics.empty())
    return "";
  if (by_cpu == 0 || by_cpu == std::ssize(report.metrics))
    return by_cpu == 0 ? " in wall time" : " in CPU time";
  return fmt::format(" in CPU time for {} of the benchmarks and wall time for the rest", by_cpu);
}

/// What a search chose, and what a user of the result must know.
Strings facts_of_shipment(const RunReport& report) {
  Strings sentences;
  for (const auto& [target, counts] : report.tests)
    sentences.push_back(
        fmt::format("{} of the tests of {} passed, and none failed.", counts.passed, target));
  if (!report.least_cpu.empty())
    sentences.push_back("It needs a processor of the kind " + report.least_cpu + ".");
  const RunReport::Variant* winner = report.variant(report.shipped);
  if (report.rebuild_command.empty() || winner == nullptr)
    return sentences;
  Strings settings;
  for (const auto& [name, value] : winner->settings)
    settings.push_back(fmt::format("{}={}", name, value));
  sentences.push_back(
      fmt::format("The search chose {}, with {}.", winner->name, join(settings, ", ")));
  sentences.push_back("To build it again: " + report.rebuild_command);
  return sentences;
}

Verdict verdict_on_speedup(const RunReport& report, const Interval& speedup) {
  const auto shipped = [&](std::string_view word, const std::string& rest) {
    return fmt::format("{}: {} shipped, {}", word, report.shipped, rest);
  };
  const std::string baseline = report.reference.empty() ? "the baseline" : report.reference;
  std::string detail =
      fmt::format("Its speedup is {}{}, with a 95% interval of {}.", show_ratio(speedup.ratio),
                  measure_of(report), show_interval(speedup));
  if (report.timed_training)
    detail += " The training workloads were timed, which flatters the result.";
  if (!report.emulator.empty())
    return {"unproven", Tone::Doubtful,
            shipped("Unproven", "but timings under an emulator prove nothing")};
  if (speedup.is_faster())
    return {"faster", Tone::Good,
            shipped("Faster", "and is " + show_ratio(speedup.ratio) + " as fast as " + baseline),
            detail};
  if (speedup.is_slower())
    return {"slower", Tone::Bad,
            shipped("Slower", fmt::format("but takes {:.1f}% longer than {}",
                                          (100 / speedup.ratio) - 100, baseline)),
            detail};
  return {"unproven", Tone::Doubtful,
          shipped("Unproven", "but is not measurably faster than " + baseline), detail};
}

Verdict verdict_on_shipment(const RunReport& report) {
  if (report.shipped == "baseline")
    return {"baseline", Tone::Doubtful,
            "No gain: the baseline shipped, since no other variant was measurably faster"};
  const RunReport::Variant* shipped = report.variant(report.shipped);
  if (shipped != nullptr && shipped->speedup)
    return verdict_on_speedup(report, *shipped->speedup);
  return {"unmeasured", Tone::Doubtful,
          fmt::format("Not measured: {} shipped, with no proof that it beats a Release build",
                      report.shipped)};
}

Verdict verdict_on_stop(const RunReport& report) {
  if (report.running)
    return {.headline = "Still running",
            .detail = "This page is replaced when the run ends. If pgo-build was killed, the same "
                      "command continues."};
  if (report.status == "interrupted")
    return {.headline = "The run was interrupted",
            .next = {report.started_over ? "run the command without --fresh to continue"
                                         : "run the same command to continue"}};
  if (report.status != "ok")
    return verdict_on_failure(report);
  return {.headline = "Stopped as asked: nothing shipped", .concerns = concerns_of(report)};
}

} // namespace

const StepResult* failed_step(const RunReport& report) {
  const auto step = std::ranges::find(report.steps, report.failed_step, &StepResult::id);
  return step == report.steps.end() ? nullptr : &*step;
}

Verdict verdict_of(const RunReport& report) {
  if (report.shipped.empty())
    return verdict_on_stop(report);
  Verdict verdict = verdict_on_shipment(report);
  if (report.status != "ok") { // Such as a package that failed after final/ was replaced.
    Verdict stop = verdict_on_stop(report);
    stop.name = verdict.name;
    stop.detail = verdict.headline + ".";
    return stop;
  }
  for (const std::string& sentence : facts_of_shipment(report))
    verdict.detail += (verdict.detail.empty() ? "" : " ") + sentence;
  verdict.concerns = concerns_of(report);
  verdict.next = next_things_to_try(report, verdict.name);
  return verdict;
}

std::string render_verdict(const RunReport& report) {
  const Verdict verdict = verdict_of(report);
  Strings lines{printable(verdict.headline) + "."};
  if (!verdict.detail.empty())
    lines.push_back("  " + printable(verdict.detail));
  for (const std::string& concern : verdict.concerns)
    lines.push_back("  - " + fit_columns(concern, 400));
  for (const std::string& advice : verdict.next)
    lines.push_back("  next: " + advice);
  return join(lines, "\n");
}

} // namespace pgo_build
