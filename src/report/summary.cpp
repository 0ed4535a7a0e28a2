// The outcome of a run in a sentence and a table, and that table for the terminal.
#include "pgo_build/report/summary.hpp"

#include "pgo_build/report/display.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pgo_build {
namespace {

std::string verdict(const RunReport::Speedup& speedup) {
  if (speedup.low > 1)
    return show_ratio(speedup.ratio) + " as fast as the baseline";
  if (speedup.high < 1)
    return "slower than the baseline at " + show_ratio(speedup.ratio);
  return "not measurably faster than the baseline";
}

Strings variant_row(const RunReport& report, const RunReport::Variant& variant) {
  const bool profiled = variant.name != "baseline" && report.profile_applied;
  return {printable(variant.name),
          variant.speedup ? show_ratio(variant.speedup->ratio) : "",
          variant.speedup ? show_interval(*variant.speedup) : "",
          show_size(variant.size_bytes),
          profiled ? show_share(report.profile_applied.value_or(0)) : "",
          variant.name == report.shipped ? "yes" : ""};
}

} // namespace

std::string headline(const RunReport& report) {
  if (report.status == "interrupted")
    return "The run was interrupted";
  if (report.status != "ok")
    return fmt::format("The run failed with exit code {}", report.exit_code);
  if (report.shipped.empty())
    return "The run finished";
  const auto shipped =
      std::ranges::find(report.variants, report.shipped, &RunReport::Variant::name);
  const auto speedup = shipped == report.variants.end() ? std::nullopt : shipped->speedup;
  return "Shipped " + report.shipped + (speedup ? ", " + verdict(*speedup) : "");
}

std::vector<Strings> variant_rows(const RunReport& report) {
  if (report.variants.empty())
    return {};
  std::vector<Strings> rows = {
      {"Variant", "Speedup", "95% interval", "Size", "Profile applied", "Shipped"}};
  for (const RunReport::Variant& variant : report.variants)
    rows.push_back(variant_row(report, variant));
  for (auto column = std::ssize(rows.front()) - 1; column > 0; --column) {
    const auto blank = [&](const Strings& row) { return row.begin()[column].empty(); };
    if (std::all_of(rows.begin() + 1, rows.end(), blank))
      for (Strings& row : rows)
        row.erase(row.begin() + column);
  }
  return rows;
}

std::string render_table(const RunReport& report) {
  const std::vector<Strings> rows = variant_rows(report);
  std::map<std::size_t, std::size_t> widths;
  for (const Strings& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  std::string table;
  for (const Strings& row : rows) {
    std::string line = fmt::format("{:<{}}", row.front(), widths[0]);
    for (std::size_t column = 1; column < row.size(); ++column)
      line += fmt::format("  {:>{}}", row[column], widths[column]);
    table.append(trim(line)).append("\n");
  }
  return table;
}

} // namespace pgo_build
