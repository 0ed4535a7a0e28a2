#include "pgo_build/cli/summary.hpp"

#include "pgo_build/actions/prefix.hpp"

namespace pgo_build {
namespace {

std::vector<RunReport::Function> functions_in(const Json& facts, const char* key) {
  std::vector<RunReport::Function> functions;
  for (const Json& entry : facts.value(key, Json::array()))
    functions.push_back({entry.at("name"), entry.at("count"), entry.value("problem", "")});
  return functions;
}

void add_profile(RunReport& report, const Plan& plan, const Facts& facts) {
  if (facts.has(plan.profile_step))
    report.profile = plan.published_profile();
  report.hottest = functions_in(facts.of(plan.profile_step), "hottest");
  const Json& round =
      facts.of(facts.has("profile.first_round") ? "profile.first_round" : plan.profile_step);
  for (const Json& entry : round.value("training", Json::array()))
    report.training.push_back({entry.at("name"), entry.at("share")});
  const Json& audit = facts.of("optimized.audit");
  if (audit.contains("applied"))
    report.profile_applied = audit["applied"].get<double>();
  report.lost = functions_in(audit, "lost");
}

RunReport::Speedup speedup_in(const Json& interval) {
  return {interval.at("ratio"), interval.at("low"), interval.at("high")};
}

void add_variants(RunReport& report, const Plan& plan, const Facts& facts) {
  const Json speedups = facts.of("measure.compare").value("speedups", Json::object());
  const auto add = [&](const std::string& name, std::uint64_t size) {
    RunReport::Variant& variant = report.variants.emplace_back(RunReport::Variant{name, size});
    if (!speedups.contains(name))
      return;
    variant.speedup = speedup_in(speedups[name]);
    for (const auto& [benchmark, interval] : speedups[name].at("benchmarks").items())
      variant.benchmarks[benchmark] = speedup_in(interval);
  };
  const std::string baseline = baseline_stage(plan) + ".build";
  if (plan.graph.has("measure.compare") && facts.has(baseline)) {
    std::uint64_t size = 0;
    for (const auto& [name, target] : BuiltTree::from(facts.of(baseline)).targets)
      size += contains(plan.project->products(), name) ? target.size : 0;
    add("baseline", size);
  }
  for (const auto& [name, step] : optimized_variants(plan))
    if (facts.has(step) && !(name == "plain" && facts.has("bolt.optimize")))
      add(name, Prefix::from(facts.of(step)).size);

  if (!facts.has("final.publish"))
    return;
  report.shipped = facts.of("final.prepare").at("variant");
  for (const auto& [name, path] : Prefix::from(facts.of("final.prepare")).products)
    report.artifacts[name] = plan.layout.final_folder() / path;
}

void add_bolt(RunReport& report, const Plan& plan, const Facts& facts) {
  if (plan.tools.bolt_mode != BoltMode::Off)
    report.bolt_mode =
        plan.request.use_bolt_profile.empty() ? to_string(plan.tools.bolt_mode) : "stored";
  for (const Step& step : plan.graph.steps())
    report.perf_event = facts.of(step.id).value("event", report.perf_event);
  for (const Json& entry : facts.of("bolt.optimize").value("files", Json::array())) {
    report.bolt.push_back({entry.at("file"), entry.at("functions"), entry.at("with_profile")});
    if (const Json& taken = entry.at("taken_branches"); taken.size() >= 2) {
      report.bolt.back().taken_branches_before = taken.front().get<std::uint64_t>();
      report.bolt.back().taken_branches_after = taken.back().get<std::uint64_t>();
    }
  }
}

RunReport::ParseCache count_compiles(const fs::path& file) {
  RunReport::ParseCache counts;
  constexpr std::string_view direct = "direct ";
  if (fs::exists(file))
    for_each_line(file, [&](std::string_view line) {
      counts.parsed += line == "parsed" ? 1 : 0;
      counts.reused += line == "reused" ? 1 : 0;
      if (line.starts_with(direct))
        ++counts.direct[std::string(line.substr(direct.size()))];
    });
  return counts;
}

} // namespace

RunReport summarize_run(const Plan& plan, const RunResult& run) {
  RunReport report{.project = plan.request.source.filename(),
                   .compiler = plan.tools.compiler.name(),
                   .steps = run.steps,
                   .parse_cache = count_compiles(plan.layout.parse_counts()),
                   .warnings = plan.tools.warnings};
  for (const StepResult& step : run.steps)
    append_new(report.warnings, step.warnings);
  add_profile(report, plan, run.facts);
  add_variants(report, plan, run.facts);
  add_bolt(report, plan, run.facts);
  return report;
}

} // namespace pgo_build
