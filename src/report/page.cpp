// report.html: its frame, its heading with the verdict, and its smaller tables.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/html.hpp"
#include "pgo_build/report/summary.hpp"
#include "pgo_build/report/timeline.hpp"
#include "pgo_build/report/verdict.hpp"

namespace pgo_build {
namespace {

Html page_fact(std::string_view label, const std::string& value) {
  return value.empty() ? Html() : Html::format("<div><dt>{}</dt><dd>{}</dd></div>", label, value);
}

Html page_figures(const RunReport& report) {
  Html facts;
  if (report.training_coverage)
    facts += page_fact("Training coverage", show_share(*report.training_coverage));
  if (report.profile_applied)
    facts += page_fact("Profile applied", show_share(*report.profile_applied));
  if (report.profile_age_commits)
    facts += page_fact("Commits since training", show_count(*report.profile_age_commits));
  if (report.retrained)
    facts += page_fact("Stored profile", "replaced by training");
  if (!report.steps.empty())
    facts += page_fact("This run", show_duration(run_seconds(report.steps)));
  facts += page_fact("Steps", count_outcomes(report.steps));
  return Html::format("<dl class='figures'>{}</dl>", facts);
}

Html page_origin(const RunReport& report) {
  Html facts = page_fact("Date", replace_all(replace_all(report.date, "T", " "), "Z", " UTC"));
  facts += page_fact("Revision", report.revision);
  facts += page_fact("Compiler", report.compiler);
  facts += page_fact("Emulator", report.emulator);
  facts += page_fact("Command", report.command);
  return Html::format("<dl class='origin'>{}</dl>", facts);
}

Html page_verdict(const RunReport& report, const Verdict& verdict) {
  Html lines;
  if (!verdict.detail.empty())
    lines += Html::format("<p>{}</p>\n", verdict.detail);
  for (const std::string& concern : verdict.concerns)
    lines += Html::format("<p class='warning'>{}</p>\n", concern);
  for (const std::string& advice : verdict.next)
    lines += Html::format("<p><b>Next:</b> {}</p>\n", advice);
  if (const StepResult* step = failed_step(report))
    lines += Html::format("<p>{}</p>\n", html_log_link(*step, "The log of " + step->id));
  const std::string_view otherwise = verdict.tone == Tone::Bad ? "bad" : "doubtful";
  return Html::format("<div id='verdict' class='{}'><h1>{}</h1>\n{}</div>\n",
                      verdict.tone == Tone::Good ? "good" : otherwise, verdict.headline, lines);
}

Html page_header(const RunReport& report, const Verdict& verdict) {
  const Html error =
      report.error.empty() ? Html() : Html::format("<pre id='error'>{}</pre>", report.error);
  return Html::format("<header><p class='project'><b>pgo-build</b> {}</p>{}{}{}{}</header>\n",
                      report.project, page_verdict(report, verdict), error, page_figures(report),
                      page_origin(report));
}

Html warnings_section(const RunReport& report, const Verdict& verdict) {
  Html items;
  for (const std::string& warning : report.warnings)
    if (!contains(verdict.concerns, warning))
      items += Html::format("<p class='warning'>{}</p>\n", warning);
  return html_section("warnings", "Warnings", "", items);
}

Html count_if_known(const std::optional<std::uint64_t>& count) {
  return Html(count ? show_count(*count) : "");
}

std::vector<Html> bolt_cells(const BoltedFile& file) {
  const std::optional<std::uint64_t> before = file.taken_before();
  const std::optional<std::uint64_t> after = file.taken_after();
  std::string change;
  if (before && after && *before > 0)
    change = fmt::format("{:+.1f}%", (fraction_of(*after, *before) - 1) * 100);
  return {Html(file.file.string()),
          Html(show_count(file.with_profile) + " of " + show_count(file.functions)),
          count_if_known(before), count_if_known(after), Html(change)};
}

Html bolt_section(const RunReport& report) {
  HtmlTable table({{"File", "name"},
                   {"Functions with a profile", "more"},
                   {"Taken branches before", "more"},
                   {"After", "more"},
                   {"Change", "figure"}});
  for (const BoltedFile& file : report.bolt)
    table.add(bolt_cells(file));
  std::string caption = "Taken branches are BOLT's estimate from its profile.";
  if (!report.bolt_mode.empty())
    caption += " Mode: " + report.bolt_mode + ".";
  if (!report.perf_event.empty())
    caption += " Sampled event: " + report.perf_event + ".";
  return html_section("bolt", "BOLT", caption, table.html());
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
  HtmlTable table({{"Outcome", "name"}, {"", "chart"}, {"Compiles", "figure"}});
  for (const auto& [label, count] : counts)
    table.add({Html(label), html_bar(fraction_of(count, total)), Html(show_count(count))});
  return html_section("parse-cache", "Parse cache", "The compiles of this run.", table.html());
}

Html remote_section(const std::optional<RunReport::Remote>& remote) {
  return remote ? html_section("remote", "Remote jobs", describe_remote_jobs(*remote), {}) : Html();
}

Html files_section(const RunReport& report) {
  HtmlTable table({{"Name", "name"}, {"Size as shipped", "figure"}});
  const auto add = [&](const std::string& name, const fs::path& file) {
    const auto size = report.shipped_sizes.find(name);
    table.add({Html::format("{}<small><code>{}</code></small>", name, file.string()),
               Html(size == report.shipped_sizes.end() ? "" : show_size(size->second))});
  };
  for (const auto& [name, file] : report.artifacts)
    add(name, file);
  if (!report.profile.empty())
    add("Merged profile", report.profile);
  if (!report.exported.empty())
    add("Exported profiles", report.exported);
  std::string caption;
  if (!report.needed_libraries.empty())
    caption = "The shipped files load " + join(report.needed_libraries, ", ") + ". ";
  if (!report.least_glibc.empty())
    caption += "They need glibc " + report.least_glibc + " or newer.";
  if (!report.least_cpu.empty())
    caption += " They need a processor of the kind " + report.least_cpu + ".";
  return html_section("files", "Files", caption, table.html());
}

Html page_body(const RunReport& report) {
  const Verdict verdict = verdict_of(report);
  const std::vector<std::pair<const char*, Html>> parts{
      {"Warnings", warnings_section(report, verdict)},
      {"Variants", speedup_section(report)},
      {"BOLT", bolt_section(report)},
      {"Missed", missed_sections(report)},
      {"Files", files_section(report)},
      {"Timeline", timeline_section(report)},
      {"Profile", profile_sections(report)},
      {"Cache", parse_cache_section(report.parse_cache)},
      {"Remote", remote_section(report.remote)}};
  Html links;
  Html sections;
  for (const auto& [title, part] : parts) {
    if (part.empty())
      continue;
    const std::string anchor = "to-" + to_lower(title);
    links += Html::format("<a href='#{}'>{}</a> ", anchor, title);
    sections += Html::format("<div id='{}'>{}</div>\n", anchor, part);
  }
  return Html::format("{}<nav>{}</nav>\n{}", page_header(report, verdict), links, sections);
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
