// The page's chart of speedups with their intervals.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/html.hpp"
#include "pgo_build/report/summary.hpp"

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
  void cover(const Interval& speedup) {
    low_ = std::min(low_, speedup.low);
    high_ = std::max(high_, speedup.high);
  }

  double low_ = 1;
  double high_ = 1.1; // Keeps a gain of 1% from filling the chart.
};

Html speedup_bar(const Interval& speedup, const RatioAxis& axis) {
  const double even = axis.place(1);
  const double ratio = axis.place(speedup.ratio);
  const std::string_view otherwise = speedup.is_slower() ? "slower" : "unclear";
  return Html::format("<div class='track bare'>{}{}{}</div>", html_mark("even", even, even),
                      html_mark(speedup.is_faster() ? "faster" : otherwise, std::min(even, ratio),
                                std::max(even, ratio)),
                      html_mark("interval", axis.place(speedup.low), axis.place(speedup.high)));
}

std::vector<Html> measured_cells(const Html& name, const std::optional<Interval>& speedup,
                                 const std::optional<Timing>& timing, const RatioAxis& axis) {
  std::vector<Html> cells{name};
  if (speedup)
    cells = {name, speedup_bar(*speedup, axis), Html(show_ratio(speedup->ratio)),
             Html(show_interval(*speedup))};
  cells.resize(4);
  for (const std::string& figure : show_timing(timing))
    cells.emplace_back(figure);
  return cells;
}

void add_variant(HtmlTable& table, const RunReport& report, const RunReport::Variant& variant,
                 const RatioAxis& axis) {
  const bool compared = variant.name != "baseline";
  const Html badge =
      variant.name == report.shipped ? Html::format(" <span class='badge'>shipped</span>") : Html();
  const Html name = Html::format("<b>{}</b>{}<small>{}</small>", variant.name, badge,
                                 describe_change(report, variant));
  std::vector<Html> cells = measured_cells(name, compared ? variant.speedup : std::nullopt,
                                           timing_to_show(report, variant), axis);
  cells.emplace_back(variant.size_bytes > 0 ? show_size(variant.size_bytes) : "");
  table.add(std::move(cells));
  // A lone benchmark would only repeat its variant's row.
  if (variant.benchmarks.size() > 1)
    for (const auto& [benchmark, speedup] : variant.benchmarks)
      table.add(measured_cells(Html(benchmark), compared ? std::optional(speedup) : std::nullopt,
                               timing_to_show(report, variant, benchmark), axis),
                "detail");
}

} // namespace

Html speedup_section(const RunReport& report) {
  const RatioAxis axis(report.variants);
  HtmlTable table({{"Variant", "name"},
                   {"", "chart"},
                   {"Speedup", "figure"},
                   {"95% interval", "more"},
                   {"Time", "more"},
                   {"CPU", "more"},
                   {"Memory", "more"},
                   {"Size", "more"}});
  for (const RunReport::Variant& variant : report.variants)
    add_variant(table, report, variant, axis);
  if (std::ranges::none_of(report.variants,
                           [](const auto& variant) { return variant.speedup.has_value(); }))
    return html_section("variants", "Variants", "No speedup was measured.", table.html());
  const std::string caption =
      "The baseline, at the vertical line, is " +
      (report.reference.empty() ? "a plain Release build" : report.reference) +
      ". An interval that crosses the line shows no measurable difference. A benchmark's time is "
      "the baseline's median over its speedup. The speedup of several is their geometric mean." +
      (report.searched ? " Only the winner of the search was timed afresh against the baseline."
                       : "");
  return html_section("variants", report.emulator.empty() ? "Speedup" : "Speedup under an emulator",
                      caption, table.html());
}

} // namespace pgo_build
