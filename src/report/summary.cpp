// The variants side by side, and that table for the terminal.
#include "pgo_build/report/summary.hpp"

#include "pgo_build/report/display.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pgo_build {
namespace {

Strings variant_row(const RunReport& report, const RunReport::Variant& variant) {
  const bool shipped = variant.name == report.shipped;
  const bool baseline = variant.name == "baseline";
  // The other candidates of a search are not audited.
  const bool audited =
      !baseline &&
      (shipped || (!report.searched && (variant.name == "pgo" || variant.name == "bolt")));
  Strings row{printable(variant.name), variant.speedup ? show_ratio(variant.speedup->ratio) : "",
              variant.speedup && !baseline ? show_interval(*variant.speedup) : ""};
  append(row, show_timing(timing_to_show(report, variant)));
  append(row, {variant.size_bytes > 0 ? show_size(variant.size_bytes) : "",
               audited && report.profile_applied ? show_share(*report.profile_applied) : "",
               shipped ? "yes" : ""});
  return row;
}

Strings changed_settings(const RunReport::Variant& variant, const RunReport::Variant* before) {
  Strings changed;
  for (const auto& [name, value] : variant.settings)
    if (before == nullptr || !before->settings.contains(name) || before->settings.at(name) != value)
      changed.push_back(fmt::format("{}={}", name, value));
  return changed;
}

std::string describe_gain(const Interval& gain, const std::string& against) {
  const std::string_view otherwise = gain.is_slower() ? "lost to" : "could not be told from";
  return fmt::format("{} {} at {} ({})", gain.is_faster() ? "beat" : otherwise, against,
                     show_ratio(gain.ratio), show_interval(gain));
}

} // namespace

const RunReport::Variant* RunReport::variant(const std::string& name) const {
  const auto found = std::ranges::find(variants, name, &Variant::name);
  return found == variants.end() ? nullptr : &*found;
}

std::optional<Timing> timing_to_show(const RunReport& report, const RunReport::Variant& variant,
                                     const std::string& benchmark) {
  const RunReport::Variant* baseline = report.variant("baseline");
  if (!variant.speedup) // In a search, its race ran at another time, and perhaps under other load.
    return report.searched ? std::nullopt : variant.timing;
  if (baseline == nullptr || variant.timings.empty())
    return variant.timing;
  Timing sum;
  for (auto [name, timing] : variant.timings) {
    if ((!benchmark.empty() && name != benchmark) || !baseline->timings.contains(name) ||
        !variant.benchmarks.contains(name))
      continue;
    const Timing& plain = baseline->timings.at(name);
    const bool by_cpu = report.metrics.contains(name) && report.metrics.at(name) == "cpu";
    timing.wall_seconds =
        (by_cpu ? plain.cpu_seconds : plain.wall_seconds) / variant.benchmarks.at(name).ratio;
    timing.cpu_seconds = by_cpu ? timing.wall_seconds : timing.cpu_seconds;
    sum.add(timing);
  }
  return sum.wall_seconds > 0 ? std::optional(sum) : std::nullopt;
}

std::string describe_change(const RunReport& report, const RunReport::Variant& variant) {
  Strings parts;
  if (const Strings changed = changed_settings(variant, report.variant(variant.against));
      !changed.empty())
    parts.push_back("with " + join(changed, ", "));
  if (variant.gain && variant.outcome.empty())
    parts.push_back(describe_gain(*variant.gain, variant.against));
  else if (variant.gain)
    parts.push_back(fmt::format("{}: it ran {} ({}) as fast as {}", variant.outcome,
                                show_ratio(variant.gain->ratio), show_interval(*variant.gain),
                                variant.against));
  if (!variant.dropped.empty())
    parts.push_back("dropped: " + variant.dropped);
  return join(parts, "; ");
}

Strings variant_changes(const RunReport& report) {
  Strings lines;
  if (report.variants.size() > 2)
    for (const RunReport::Variant& variant : report.variants)
      if (const std::string change = describe_change(report, variant); !change.empty())
        lines.push_back(variant.name + ": " + change);
  return lines;
}

std::vector<Strings> variant_rows(const RunReport& report) {
  if (report.variants.empty())
    return {};
  std::vector<Strings> rows = {{"Variant", "Speedup", "95% interval", "Time", "CPU", "Memory",
                                "Size", "Profile applied", "Shipped"}};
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
  for (const std::string& line : variant_changes(report))
    table += fit_columns(line, 300) + "\n";
  return table;
}

std::string describe_remote_jobs(const RunReport::Remote& remote) {
  std::string text = fmt::format("Remote jobs: {}, with {} of CPU time; {} stayed on this machine.",
                                 show_count(remote.jobs), show_duration(remote.cpu_seconds),
                                 show_duration(remote.local_cpu_seconds));
  if (remote.lost > 0)
    text += fmt::format(" Attempts that were lost: {}. Jobs that then ran here: {}.", remote.lost,
                        remote.run_here);
  return text;
}

} // namespace pgo_build
