#include "pgo_build/tune/search_report.hpp"

#include "pgo_build/report/display.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {

std::string show_settings(const BuildSettings& settings) {
  Strings parts;
  for (const auto& [key, value] : settings)
    parts.push_back(key + " " + value);
  return join(parts, ", ");
}

std::string show_outcome(const Trial& trial) {
  if (!trial.dropped.empty())
    return fmt::format("the candidate \"{}\" is dropped: {}", trial.name, trial.dropped);
  return fmt::format("{} ran {} as fast as {} ({}); the best so far is {}", trial.name,
                     show_ratio(trial.gain.ratio), trial.against, show_interval(trial.gain),
                     trial.won ? trial.name : trial.against);
}

std::vector<StepResult> sum_up_steps(const Trial& trial, const std::vector<StepResult>& steps,
                                     const StepId& race) {
  std::vector<StepResult> sums{{.id = "tune." + trial.name + ".build"},
                               {.id = "tune." + trial.name + ".benchmark"}};
  for (const StepResult& step : steps) {
    if (step.wall_seconds == 0)
      continue;
    StepResult& sum = sums[step.id == race.name ? 1 : 0];
    if (std::exchange(sum.status, StepStatus::Ran) != StepStatus::Ran)
      sum.start_seconds = step.start_seconds;
    const double end =
        std::max(sum.start_seconds + sum.wall_seconds, step.start_seconds + step.wall_seconds);
    sum.start_seconds = std::min(sum.start_seconds, step.start_seconds);
    sum.wall_seconds = end - sum.start_seconds;
    sum.usage.add(step.usage);
    sum.spent = {sum.wall_seconds, sum.usage};
    sum.reason = "the search had not tried it yet";
  }
  std::erase_if(sums, [](const StepResult& sum) { return sum.status != StepStatus::Ran; });
  return sums;
}

void report_search(RunReport& report, const SearchSpace& space, const SearchResult& found,
                   bool finished) {
  const auto fresh = [&](const std::string& name, const BuildSettings& settings) {
    const RunReport::Variant* timed = report.variant(name);
    RunReport::Variant variant = timed != nullptr ? *timed : RunReport::Variant{name};
    variant.settings = settings;
    return variant;
  };
  std::vector<RunReport::Variant> variants{fresh(baseline_name, space.release)};
  for (const Trial& trial : found.trials) {
    RunReport::Variant& variant = variants.emplace_back(fresh(trial.name, trial.settings));
    variant.against = trial.against;
    variant.dropped = trial.dropped;
    variant.outcome = trial.won ? "kept" : "not kept";
    if (!trial.dropped.empty())
      variant.outcome = "dropped";
    if (variant.size_bytes == 0)
      variant.size_bytes = trial.size_bytes;
    if (!trial.dropped.empty()) {
      report.warnings.push_back(show_outcome(trial));
      continue;
    }
    variant.gain = trial.gain;
    if (!variant.timing)
      variant.timing = {trial.wall_seconds, trial.cpu_seconds, trial.max_rss_bytes};
  }
  report.variants = variants;
  report.searched = true;
  if (const RunReport::Variant* shipped = report.variant(report.shipped))
    report.compiler = shipped->settings.at("compiler");
  if (!finished)
    return;
  if (!found.untried.empty())
    report.suggestions.push_back("--tune-time ended the search before " +
                                 join(found.untried, ", ") + "; a larger one continues it");
  append(report.suggestions, space.suggestions(found.best.settings));
}

} // namespace pgo_build
