// The output of `profile show`, for people and as JSON.
#include "pgo_build/profile/kind.hpp"
#include "pgo_build/support/json.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

nlohmann::ordered_json summary_as_json(const ProfileSummary& summary) {
  constexpr int layout_version = 1;
  auto hottest = nlohmann::ordered_json::array();
  for (const FunctionCounts& function : summary.hottest)
    hottest.push_back({{"name", function.name},
                       {"count", function.count},
                       {"max_count", function.max},
                       {"context_sensitive", function.context_sensitive}});
  return {{"version", layout_version},
          {"kind", summary.kind},
          {"flavor", summary.flavor},
          {"encoding", summary.encoding},
          {"format_version", summary.version},
          {"functions", summary.functions},
          {"total_count", summary.total_count},
          {"max_count", summary.max_count},
          {"context_sensitive_count", summary.context_sensitive_count},
          {"hottest", hottest}};
}

std::string summary_as_text(const ProfileSummary& summary) {
  std::string text = fmt::format(
      "kind:           {}{}\nformat:         {}{}\nfunctions:      {}\n"
      "total count:    {}{}\nlargest count:  {}\n",
      summary.kind, summary.flavor.empty() ? "" : " (" + summary.flavor + ")", summary.encoding,
      summary.version == 0 ? "" : fmt::format(", version {}", summary.version), summary.functions,
      summary.total_count,
      summary.context_sensitive_count == 0
          ? ""
          : fmt::format(" ({} context-sensitive)", summary.context_sensitive_count),
      summary.max_count);
  if (summary.total_count == 0)
    return text;
  text += "\nhottest functions:\n";
  const std::size_t width = std::to_string(summary.hottest.front().count).size();
  for (const FunctionCounts& function : summary.hottest) {
    const double share =
        static_cast<double>(function.count) / static_cast<double>(summary.total_count);
    text += fmt::format("  {:>{}}  {:5.1f}%  {}{}\n", function.count, width, 100 * share,
                        function.name, function.context_sensitive ? " (context-sensitive)" : "");
  }
  return text;
}

} // namespace

std::string show_profile(const fs::path& path, const ProfileTools& tools, bool json) {
  const ProfileSummary summary = summarize_profile(path, tools);
  const ProfileSet set = identify_profiles({{1, path}});
  if (!json)
    return summary_as_text(summary) + set.kind->details(set.files);
  nlohmann::ordered_json object = summary_as_json(summary);
  set.kind->add_details(set.files, object);
  return to_text(object);
}

} // namespace pgo_build
