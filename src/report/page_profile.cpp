// The page's sections on the profile: what training ran, what it missed, and what PGO cannot reach.
#include "pgo_build/report/display.hpp"
#include "pgo_build/report/html.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

Html share_table(const std::string& heading, const std::vector<NamedShare>& shares) {
  HtmlTable table({{heading, "name"}, {"", "chart"}, {"Share", "figure"}});
  for (const NamedShare& part : shares)
    table.add({Html(part.name), html_bar(part.share), Html(show_share(part.share))});
  return table.html();
}

std::uint64_t highest_count(const std::vector<FunctionCount>& functions) {
  return functions.empty() ? 0 : std::ranges::max(functions, {}, &FunctionCount::count).count;
}

/// As far as the listed functions tell, so that a few missed counts get a short bar.
std::uint64_t all_benchmark_counts(const RunReport& report) {
  double missed = 0;
  for (const FunctionCount& function : report.untrained)
    missed += static_cast<double>(function.count);
  constexpr double least_share = 1e-6;
  constexpr double most_counts = 1e19;
  const double share = std::max(1 - report.training_coverage.value_or(0), least_share);
  return static_cast<std::uint64_t>(std::min(missed / share, most_counts));
}

Html function_table(const std::vector<FunctionCount>& functions, std::uint64_t most) {
  HtmlTable table({{"Function", "name function"}, {"", "chart"}, {"Count", "figure"}});
  for (const FunctionCount& function : functions) {
    const FunctionName name = read_function_name(function.name);
    const Html label =
        Html::format("<code title='{}'>{}</code><small>{}</small><small class='problem'>{}</small>",
                     name.name, fit_function_name(name.name, 200), name.file, function.problem);
    table.add(
        {label, html_bar(fraction_of(function.count, most)), Html(show_count(function.count))});
  }
  return table.html();
}

} // namespace

Html missed_sections(const RunReport& report) {
  Html sections = html_section(
      "untrained", "What training missed",
      fmt::format("{} of the benchmarks' counts lie in blocks that training ran. These functions "
                  "have the most counts in other blocks, which the compiler took to be cold.",
                  show_share(report.training_coverage.value_or(0))),
      function_table(report.untrained, all_benchmark_counts(report)));
  HtmlTable files({HtmlTable::Column{"File", "name"}});
  for (const std::string& file : report.uninstrumented)
    files.add({Html::format("<code>{}</code>", file)});
  sections += html_section("uninstrumented", "Code without a profile",
                           "The build makes these and links them in, but they have no counters.",
                           files.html());
  sections += html_section("unreachable", "Time that PGO cannot reach",
                           show_share(report.unreachable_share.value_or(0)) +
                               " of the sampled time is spent in code that PGO does not compile.",
                           share_table("Place", report.unreachable));
  return sections;
}

Html profile_sections(const RunReport& report) {
  // One scale for both tables, so that a cold function that lost its profile looks cold.
  const std::uint64_t most = std::max(highest_count(report.hottest), highest_count(report.lost));
  Html sections = html_section("training", "Training",
                               "Each workload's share of the profile's counts, after weights.",
                               share_table("Workload", report.training));
  sections += html_section("hottest", "Hottest functions", "By their counts in the merged profile.",
                           function_table(report.hottest, most));
  sections += html_section("lost", "Functions that lost their profile",
                           "The hottest of those whose counts the optimized build did not use.",
                           function_table(report.lost, most));
  return sections;
}

} // namespace pgo_build
