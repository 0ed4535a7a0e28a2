// The page's charts: speedups with their intervals, and the timeline of steps.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/html.hpp"
#include "pgo_build/report/timeline.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// The ratios that the chart spans: every interval and 1, with a margin.
class RatioAxis {
public:
  explicit RatioAxis(const std::vector<RunReport::Variant>& variants) {
    for (const RunReport::Variant& variant : variants) {
      if (variant.speedup)
        cover(*variant.speedup);
      for (const auto& [name, speedup] : variant.benchmarks)
        cover(speedup);
    }
  }

  [[nodiscard]] double place(double ratio) const {
    return 0.03 + (0.94 * (ratio - low_) / (high_ - low_));
  }

private:
  void cover(const RunReport::Speedup& speedup) {
    low_ = std::min(low_, speedup.low);
    high_ = std::max(high_, speedup.high);
  }

  double low_ = 1;
  double high_ = 1.1; // Keeps a gain of 1% from filling the chart.
};

std::string_view speedup_kind(const RunReport::Speedup& speedup) {
  if (speedup.low > 1)
    return "faster";
  return speedup.high < 1 ? "slower" : "unclear";
}

Html speedup_cells(const std::optional<RunReport::Speedup>& speedup, const RatioAxis& axis) {
  const double even = axis.place(1);
  Html marks = html_mark("even", even, even);
  if (!speedup)
    return Html::format("<td class='chart'><div class='track bare'>{}</div><td><td>", marks);
  const double ratio = axis.place(speedup->ratio);
  marks += html_mark(speedup_kind(*speedup), std::min(even, ratio), std::max(even, ratio));
  marks += html_mark("interval", axis.place(speedup->low), axis.place(speedup->high));
  return Html::format("<td class='chart'><div class='track bare'>{}</div>"
                      "<td class='number ratio'>{}<td class='number faint'>{}",
                      marks, show_ratio(speedup->ratio), show_interval(*speedup));
}

Html variant_markup(const RunReport::Variant& variant, bool shipped, const RatioAxis* axis) {
  const Html badge = shipped ? Html::format(" <span class='badge'>shipped</span>") : Html();
  Html rows =
      Html::format("<tr><td class='name'><b>{}</b>{}{}<td class='number'>{}\n", variant.name, badge,
                   axis == nullptr ? Html() : speedup_cells(variant.speedup, *axis),
                   show_size(variant.size_bytes));
  // A lone benchmark would only repeat its variant's row.
  if (axis != nullptr && variant.benchmarks.size() > 1)
    for (const auto& [name, speedup] : variant.benchmarks)
      rows += Html::format("<tr class='detail'><td class='name'>{}{}<td>\n", name,
                           speedup_cells(speedup, *axis));
  return rows;
}

Html step_markup(const StepResult& step, bool critical, double span) {
  const std::string status = show_status(step.status);
  const Html label = Html::format("<td class='name'>{}<small>{}</small><td class='{}'>{}", step.id,
                                  step.reason, status, status);
  if (step.status == StepStatus::Skipped)
    return Html::format("<tr>{}<td><td><td><td>\n", label);
  const bool used = step.usage.max_rss_bytes > 0;
  return Html::format(
      "<tr class='{}'>{}<td class='chart'><div class='track'>{}</div>"
      "<td class='number'>{}<td class='number faint'>{}<td class='number faint'>{}\n",
      critical ? "critical" : "", label,
      html_mark(status, step.start_seconds / span, (step.start_seconds + step.wall_seconds) / span),
      show_duration(step.wall_seconds), used ? show_duration(step.usage.cpu_seconds) : "",
      used ? show_size(step.usage.max_rss_bytes) : "");
}

} // namespace

Html speedup_section(const RunReport& report) {
  const RatioAxis axis(report.variants);
  const bool timed = std::ranges::any_of(
      report.variants, [](const auto& variant) { return variant.speedup.has_value(); });
  Html rows;
  for (const RunReport::Variant& variant : report.variants)
    rows += variant_markup(variant, variant.name == report.shipped, timed ? &axis : nullptr);
  if (!timed)
    return html_section("variants", "Variants", "No speedup was measured.",
                        html_table(Html::format("<th>Variant<th class='number'>Size"), rows));
  return html_section(
      "variants", "Speedup",
      "Against the baseline, a plain Release build, at the vertical line. An interval that "
      "crosses the line shows no measurable difference.",
      html_table(Html::format("<th>Variant<th><th class='number'>Speedup"
                              "<th class='number'>95% interval<th class='number'>Size"),
                 rows));
}

Html timeline_section(const RunReport& report) {
  const std::set<std::string> critical = critical_path(report.steps);
  const double span = run_seconds(report.steps);
  std::multimap<std::pair<bool, double>, const StepResult*> by_start;
  for (const StepResult& step : report.steps)
    by_start.emplace(std::pair(step.status == StepStatus::Skipped, step.start_seconds), &step);
  Html rows;
  for (const auto& [start, step] : by_start)
    rows += step_markup(*step, critical.contains(step->id), span);
  const Html headings = Html::format(
      "<th>Step<th>Status<th><div class='axis'><span>0s</span><span>{}</span><span>{}</span></div>"
      "<th class='number'>Wall<th class='number'>CPU<th class='number'>Memory",
      show_duration(span / 2), show_duration(span));
  return html_section("timeline", "Timeline",
                      "Steps with a ◆ form the critical path, the longest chain of steps that wait "
                      "for one another.",
                      html_table(headings, rows));
}

} // namespace pgo_build
