// report.html: its frame, its heading and its tables.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/html.hpp"
#include "pgo_build/report/summary.hpp"
#include "pgo_build/report/timeline.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

double fraction_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

Html bar_row(const Html& name, double fraction, const std::string& figure) {
  return Html::format(
      "<tr><td class='name'>{}<td class='chart'><div class='track'>{}</div><td class='number'>{}\n",
      name, html_mark("bar", 0, fraction), figure);
}

Html page_fact(std::string_view label, const std::string& value) {
  return value.empty() ? Html() : Html::format("<div><dt>{}</dt><dd>{}</dd></div>", label, value);
}

Html page_header(const RunReport& report) {
  Html facts;
  if (!report.steps.empty())
    facts += page_fact("Time", show_duration(run_seconds(report.steps)));
  facts += page_fact("Steps", count_outcomes(report.steps));
  if (report.profile_applied)
    facts += page_fact("Profile applied", show_share(*report.profile_applied));
  facts += page_fact("Compiler", report.compiler);
  const Html error =
      report.error.empty() ? Html() : Html::format("<pre id='error'>{}</pre>", report.error);
  return Html::format("<header><p class='project'><span class='badge {0}'>{0}</span> "
                      "<b>pgo-build</b> {1}</p><h1>{2}</h1>{3}<dl>{4}</dl></header>\n",
                      report.status, report.project, headline(report), error, facts);
}

Html warnings_section(const RunReport& report) {
  Html items;
  for (const std::string& warning : report.warnings)
    items += Html::format("<p class='warning'>{}</p>\n", warning);
  return html_section("warnings", "Warnings", "", items);
}

Html training_section(const RunReport& report) {
  Html rows;
  for (const RunReport::Share& workload : report.training)
    rows += bar_row(Html(workload.name), workload.share, show_share(workload.share));
  return html_section("training", "Training",
                      "Each workload's share of the profile's counts, after weights.",
                      html_table(Html::format("<th>Workload<th><th class='number'>Share"), rows));
}

/// One scale for both tables, so that a cold function that lost its profile looks cold.
std::uint64_t highest_count(const RunReport& report) {
  std::uint64_t most = 0;
  for (const auto* functions : {&report.hottest, &report.lost})
    for (const RunReport::Function& function : *functions)
      most = std::max(most, function.count);
  return most;
}

Html function_table(const std::vector<RunReport::Function>& functions, std::uint64_t most) {
  Html rows;
  for (const RunReport::Function& function : functions) {
    const FunctionName name = read_function_name(function.name);
    const Html label =
        Html::format("<code title='{}'>{}</code><small>{}</small><small class='problem'>{}</small>",
                     name.name, fit_columns(name.name, 200), name.file, function.problem);
    rows += bar_row(label, fraction_of(function.count, most), show_count(function.count));
  }
  return html_table(Html::format("<th>Function<th><th class='number'>Count"), rows);
}

std::string count_if_known(const std::optional<std::uint64_t>& count) {
  return count ? show_count(*count) : "";
}

Html bolt_row(const RunReport::BoltedFile& file) {
  std::string change;
  if (file.taken_branches_before && file.taken_branches_after && *file.taken_branches_before > 0) {
    const double kept = fraction_of(*file.taken_branches_after, *file.taken_branches_before);
    change = fmt::format("{:+.1f}%", (kept - 1) * 100);
  }
  return Html::format("<tr><td class='name'>{}<td class='number'>{} of {}<td class='number'>{}"
                      "<td class='number'>{}<td class='number ratio'>{}\n",
                      file.file, show_count(file.functions_with_profile),
                      show_count(file.functions), count_if_known(file.taken_branches_before),
                      count_if_known(file.taken_branches_after), change);
}

Html bolt_section(const RunReport& report) {
  Html rows;
  for (const RunReport::BoltedFile& file : report.bolt)
    rows += bolt_row(file);
  std::string caption = "Taken branches are BOLT's estimate from its profile.";
  if (!report.bolt_mode.empty())
    caption += " Mode: " + report.bolt_mode + ".";
  if (!report.perf_event.empty())
    caption += " Sampled event: " + report.perf_event + ".";
  const Html headings = Html::format(
      "<th>File<th class='number'>Functions with a profile<th class='number'>Taken branches before"
      "<th class='number'>After<th class='number'>Change");
  return html_section("bolt", "BOLT", caption, html_table(headings, rows));
}

Html parse_cache_section(const RunReport::ParseCache& cache) {
  std::vector<std::pair<std::string, std::uint64_t>> counts = {
      {"Parsed and stored", cache.parsed}, {"Reused a stored parse", cache.reused}};
  std::uint64_t total = cache.parsed + cache.reused;
  for (const auto& [reason, count] : cache.direct) {
    counts.emplace_back("Compiled directly: " + reason, count);
    total += count;
  }
  if (total == 0)
    return {};
  Html rows;
  for (const auto& [label, count] : counts)
    rows += bar_row(Html(label), fraction_of(count, total), show_count(count));
  return html_section("parse-cache", "Parse cache", "The compiles of this run.",
                      html_table(Html::format("<th>Outcome<th><th class='number'>Compiles"), rows));
}

Html files_section(const RunReport& report) {
  Html rows;
  const auto add = [&](std::string_view name, const fs::path& file) {
    rows += Html::format("<tr><td class='name'>{}<td><code>{}</code>\n", name, file.string());
  };
  for (const auto& [name, file] : report.artifacts)
    add(name, file);
  if (!report.profile.empty())
    add("Merged profile", report.profile);
  return html_section("files", "Files", "", html_table(Html::format("<th>Name<th>Path"), rows));
}

Html page_body(const RunReport& report) {
  Html body = page_header(report);
  body += warnings_section(report);
  body += speedup_section(report);
  body += timeline_section(report);
  body += training_section(report);
  body += html_section("hottest", "Hottest functions", "By their counts in the merged profile.",
                       function_table(report.hottest, highest_count(report)));
  body += html_section("lost", "Functions that lost their profile",
                       "The hottest of those whose counts the optimized build did not use.",
                       function_table(report.lost, highest_count(report)));
  body += bolt_section(report);
  body += parse_cache_section(report.parse_cache);
  body += files_section(report);
  return body;
}

} // namespace

std::string render_html(const RunReport& report) {
  const Html title(report.project.empty() ? "pgo-build" : "pgo-build: " + report.project);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style></head>
<body><main>
{}</main></body></html>
)",
                     title.markup(), page_style(), page_body(report).markup());
}

} // namespace pgo_build
