// The summary for a CI job's page, in GitHub's Markdown.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/summary.hpp"
#include "pgo_build/report/timeline.hpp"
#include "pgo_build/report/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pgo_build {
namespace {

// GitHub drops a summary of more than 1 MiB whole. These limits keep ours well below that.
constexpr std::size_t summary_items = 20;
constexpr std::size_t summary_columns = 1000;
constexpr std::size_t summary_error_lines = 60;

/// Backticks that nothing in `text` can close.
std::string backtick_fence(std::string_view text, std::size_t shortest) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  std::string fence(shortest, '`');
  return fence;
}

/// Escaping would not do: GitHub makes links of addresses, @names and #numbers except in code.
std::string code_span(std::string_view text) {
  const std::string shown = fit_columns(text, summary_columns);
  const std::string fence = backtick_fence(shown, 1);
  const bool pad = shown.empty() || fence.size() > 1;
  return fmt::format("{0}{1}{2}{1}{0}", fence, pad ? " " : "", shown);
}

std::string code_block(std::string_view text) {
  Strings lines = split(text, '\n');
  if (lines.size() > summary_error_lines) {
    lines.erase(lines.begin() + summary_error_lines / 2, lines.end() - summary_error_lines / 2);
    lines[summary_error_lines / 2] = "  ...";
  }
  for (std::string& line : lines)
    line = fit_columns(line, summary_columns);
  const std::string shown = join(lines, "\n");
  return fmt::format("{0}text\n{1}\n{0}\n\n", backtick_fence(shown, 3), shown);
}

/// For our own sentences, which hold at most the name of a step or a variant.
std::string escape_markdown(std::string_view sentence) {
  std::string text;
  for (const char letter : fit_columns(sentence, summary_columns)) {
    if (contains("\\`*_[]<>&~", std::string_view(&letter, 1)))
      text += '\\';
    text += letter;
  }
  return text;
}

std::string markdown_verdict(const Verdict& verdict) {
  std::string text = "**" + escape_markdown(verdict.headline) + ".**";
  if (!verdict.detail.empty())
    text += " " + escape_markdown(verdict.detail);
  text += "\n\n";
  for (const std::string& concern : verdict.concerns)
    text += "- " + code_span(concern) + "\n";
  for (const std::string& advice : verdict.next)
    text += "- Next: " + escape_markdown(advice) + "\n";
  return verdict.concerns.empty() && verdict.next.empty() ? text : text + "\n";
}

std::string markdown_variants(const RunReport& report) {
  std::vector<Strings> rows = variant_rows(report);
  if (rows.empty())
    return "";
  Strings rule(rows.front().size(), "--:");
  rule.front() = ":--";
  std::string table = "| " + join(rows.front(), " | ") + " |\n| " + join(rule, " | ") + " |\n";
  for (std::size_t i = 1; i < rows.size(); ++i) {
    rows[i].front() = replace_all(code_span(rows[i].front()), "|", "\\|");
    table += "| " + join(rows[i], " | ") + " |\n";
  }
  return table + "\n";
}

template <typename Item, typename Describe>
std::string markdown_list(std::string_view title, const std::vector<Item>& items,
                          const Describe& describe) {
  if (items.empty())
    return "";
  std::string list = fmt::format("### {}\n\n", title);
  for (std::size_t i = 0; i < std::min(items.size(), summary_items); ++i)
    list += "- " + describe(items[i]) + "\n";
  if (items.size() > summary_items)
    list += fmt::format("- and {} more in report.json\n", items.size() - summary_items);
  return list + "\n";
}

std::string markdown_workload(const NamedShare& workload) {
  return code_span(workload.name) + ": " + show_share(workload.share);
}

std::string markdown_lost(const FunctionCount& function) {
  return code_span(read_function_name(function.name).name) + ": " + code_span(function.problem);
}

std::string markdown_untrained(const FunctionCount& function) {
  return code_span(read_function_name(function.name).name) + ": " + show_count(function.count);
}

} // namespace

std::string render_markdown(const RunReport& report) {
  std::string text = "## pgo-build";
  if (!report.project.empty())
    text += ": " + code_span(report.project);
  const Verdict verdict = verdict_of(report);
  text += "\n\n" + markdown_verdict(verdict);
  if (!report.error.empty())
    text += code_block(report.error);
  text += markdown_variants(report);
  if (report.training_coverage)
    text += "Training coverage: " + show_share(*report.training_coverage) + ". ";
  if (!report.steps.empty())
    text += fmt::format("Steps: {}, in {}.\n\n", count_outcomes(report.steps),
                        show_duration(run_seconds(report.steps)));
  Strings warnings = report.warnings;
  std::erase_if(warnings,
                [&](const std::string& warning) { return contains(verdict.concerns, warning); });
  std::vector<NamedShare> training = report.training;
  std::ranges::sort(training, std::greater(), &NamedShare::share);
  return text + markdown_list("What each variant gained", variant_changes(report), code_span) +
         markdown_list("Warnings", warnings, code_span) +
         markdown_list("What training missed", report.untrained, markdown_untrained) +
         markdown_list("Share of the training", training, markdown_workload) +
         markdown_list("Functions that lost their profile", report.lost, markdown_lost);
}

} // namespace pgo_build
