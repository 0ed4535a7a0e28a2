// report.json, whose fields docs/report.md describes.
#include "pgo_build/support/json.hpp"

#include "pgo_build/report/display.hpp"
#include "pgo_build/report/timeline.hpp"
#include "pgo_build/report/verdict.hpp"
#include "pgo_build/support/version.hpp"

namespace pgo_build {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson or_null(const std::string& text) {
  return text.empty() ? ReportJson() : ReportJson(text);
}

template <typename Number> ReportJson or_null(const std::optional<Number>& number) {
  return number ? ReportJson(*number) : ReportJson();
}

ReportJson json_of(const fs::path& path) { return path.string(); }

ReportJson json_of(const NamedShare& workload) {
  return {{"name", workload.name}, {"share", workload.share}};
}

ReportJson json_of(const Interval& speedup) {
  return {{"ratio", speedup.ratio}, {"low", speedup.low}, {"high", speedup.high}};
}

ReportJson json_of(const Timing& timing) {
  return {{"wall_seconds", timing.wall_seconds},
          {"cpu_seconds", timing.cpu_seconds},
          {"max_rss_bytes", timing.max_rss_bytes}};
}

ReportJson json_of(const RunReport::TestCounts& counts) {
  return {{"passed", counts.passed}, {"not_run", counts.not_run}};
}

template <typename Value> ReportJson json_object(const std::map<std::string, Value>& values) {
  ReportJson object = ReportJson::object();
  for (const auto& [name, value] : values)
    object[name] = json_of(value);
  return object;
}

ReportJson json_of(const FunctionCount& function) {
  return {{"name", function.name},
          {"demangled", read_function_name(function.name).name},
          {"count", function.count},
          {"problem", or_null(function.problem)}};
}

ReportJson json_of(const RunReport::Variant& variant) {
  ReportJson json = {{"name", variant.name}, {"size_bytes", variant.size_bytes}};
  if (variant.speedup)
    json["speedup"] = json_of(*variant.speedup);
  json["benchmarks"] = json_object(variant.benchmarks);
  json["settings"] = variant.settings;
  json["against"] = or_null(variant.against);
  json["gain"] = variant.gain ? json_of(*variant.gain) : ReportJson();
  json["timing"] = variant.timing ? json_of(*variant.timing) : ReportJson();
  json["timings"] = json_object(variant.timings);
  json["outcome"] = or_null(variant.outcome);
  json["dropped"] = or_null(variant.dropped);
  return json;
}

ReportJson json_of(const BoltedFile& file) {
  return {{"file", file.file.string()},
          {"functions", file.functions},
          {"functions_with_profile", file.with_profile},
          {"taken_branches_before", or_null(file.taken_before())},
          {"taken_branches_after", or_null(file.taken_after())}};
}

template <typename Item> ReportJson json_array(const std::vector<Item>& items) {
  ReportJson array = ReportJson::array();
  for (const Item& item : items)
    array.push_back(json_of(item));
  return array;
}

ReportJson json_steps(const std::vector<StepResult>& steps) {
  const std::set<std::string> critical = critical_path(steps);
  ReportJson array = ReportJson::array();
  for (const StepResult& step : steps)
    array.push_back({{"id", step.id},
                     {"status", show_status(step.status)},
                     {"reason", step.reason},
                     {"after", step.after},
                     {"critical", critical.contains(step.id)},
                     {"start_seconds", step.start_seconds},
                     {"wall_seconds", step.wall_seconds},
                     {"cpu_seconds", step.usage.cpu_seconds},
                     {"max_rss_bytes", step.usage.max_rss_bytes},
                     {"spent",
                      {{"wall_seconds", step.spent.wall_seconds},
                       {"cpu_seconds", step.spent.usage.cpu_seconds},
                       {"max_rss_bytes", step.spent.usage.max_rss_bytes}}},
                     {"log", step.log.string()},
                     {"warnings", step.warnings},
                     {"error", or_null(step.error ? step.error->render() : "")}});
  return array;
}

Json remote_json(const std::optional<RunReport::Remote>& remote) {
  if (!remote)
    return nullptr;
  return {{"jobs", remote->jobs},
          {"lost", remote->lost},
          {"run_here", remote->run_here},
          {"cpu_seconds", remote->cpu_seconds},
          {"local_cpu_seconds", remote->local_cpu_seconds}};
}

} // namespace

std::string render_json(const RunReport& report) {
  const Verdict verdict = verdict_of(report);
  return to_text(ReportJson{{"version", 1},
                            {"pgo_build_version", pgo_build_version()},
                            {"status", report.status},
                            {"exit_code", report.exit_code},
                            {"error", or_null(report.error)},
                            {"project", or_null(report.project)},
                            {"compiler", or_null(report.compiler)},
                            {"steps", json_steps(report.steps)},
                            {"profile", or_null(report.profile.string())},
                            {"artifacts", json_object(report.artifacts)},
                            {"training", json_array(report.training)},
                            {"profile_applied", or_null(report.profile_applied)},
                            {"hottest", json_array(report.hottest)},
                            {"lost", json_array(report.lost)},
                            {"remote", remote_json(report.remote)},
                            {"parse_cache",
                             {{"parsed", report.parse_cache.parsed},
                              {"reused", report.parse_cache.reused},
                              {"direct", report.parse_cache.direct}}},
                            {"variants", json_array(report.variants)},
                            {"reference", or_null(report.reference)},
                            {"tests", json_object(report.tests)},
                            {"shipped", or_null(report.shipped)},
                            {"bolt",
                             {{"mode", or_null(report.bolt_mode)},
                              {"perf_event", or_null(report.perf_event)},
                              {"files", json_array(report.bolt)}}},
                            {"warnings", report.warnings},
                            {"verdict", or_null(verdict.name)},
                            {"headline", verdict.headline},
                            {"next", verdict.next},
                            {"running", report.running},
                            {"timed_training", report.timed_training},
                            {"noisy", report.noisy},
                            {"metrics", report.metrics},
                            {"rebuild_command", or_null(report.rebuild_command)},
                            {"date", or_null(report.date)},
                            {"revision", or_null(report.revision)},
                            {"command", or_null(report.command)},
                            {"emulator", or_null(report.emulator)},
                            {"training_coverage", or_null(report.training_coverage)},
                            {"untrained", json_array(report.untrained)},
                            {"uninstrumented", report.uninstrumented},
                            {"unreachable_share", or_null(report.unreachable_share)},
                            {"unreachable", json_array(report.unreachable)},
                            {"profile_age_commits", or_null(report.profile_age_commits)},
                            {"retrained", report.retrained},
                            {"exported", or_null(report.exported.string())},
                            {"needed_libraries", report.needed_libraries},
                            {"least_glibc", or_null(report.least_glibc)},
                            {"least_cpu", or_null(report.least_cpu)},
                            {"shipped_sizes", report.shipped_sizes}});
}

} // namespace pgo_build
