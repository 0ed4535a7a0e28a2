// The page's timeline of steps.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/html.hpp"
#include "pgo_build/report/timeline.hpp"

namespace pgo_build {
namespace {

std::vector<Html> step_cells(const StepResult& step, bool earlier, double span) {
  const std::string status = show_status(step.status);
  const char* whence = step.status == StepStatus::Cached ? "; its cost is from an earlier run"
                                                         : "; its cost includes earlier runs";
  const Html name = Html::format("{}<small>{}</small>", html_log_link(step, step.id),
                                 earlier ? step.reason + whence : step.reason);
  const Html outcome = Html::format("<span class='{0}'>{0}</span>", status);
  if (step.status == StepStatus::Skipped)
    return {name, outcome};
  const bool used = step.usage.max_rss_bytes > 0;
  const Html mark = html_mark(earlier ? "earlier" : status, step.start_seconds / span,
                              (step.start_seconds + step.wall_seconds) / span);
  return {name,
          outcome,
          Html::format("<div class='track'>{}</div>", mark),
          Html(show_duration(step.wall_seconds)),
          Html(used ? show_duration(step.usage.cpu_seconds) : ""),
          Html(used ? show_size(step.usage.max_rss_bytes) : "")};
}

} // namespace

Html timeline_section(const RunReport& report) {
  const std::vector<StepResult> steps = with_earlier_costs(report.steps);
  std::set<std::string> earlier;
  for (const StepResult& step : report.steps)
    if (is_from_earlier_run(step))
      earlier.insert(step.id);
  const std::set<std::string> critical = critical_path(report.steps);
  const double span = run_seconds(steps);
  std::multimap<std::pair<bool, double>, const StepResult*> by_start;
  for (const StepResult& step : steps)
    by_start.emplace(std::pair(step.status == StepStatus::Skipped, step.start_seconds), &step);
  HtmlTable table({{"Step", "name"},
                   {"Status", "more status"},
                   {"0s to " + show_duration(span), "chart"},
                   {"Wall", "figure"},
                   {"CPU", "more"},
                   {"Memory", "more"}});
  for (const auto& [start, step] : by_start)
    table.add(step_cells(*step, earlier.contains(step->id), span),
              critical.contains(step->id) ? "critical" : "");
  std::string caption =
      "Steps with a ◆ form the critical path, the longest chain of steps that "
      "waited for one another in this run. A name links to its log, if that holds anything.";
  if (!earlier.empty())
    caption += " Hollow bars are the work of an earlier run, so the steps are laid end to end.";
  return html_section("timeline", "Timeline", caption, table.html());
}

} // namespace pgo_build
