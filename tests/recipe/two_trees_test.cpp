// Candidates are values: a plan may hold several optimized trees, and ships the one that wins.
#include "harness/project.hpp"
#include "pgo_build/measure/rounds.hpp"
#include "pgo_build/recipe/execution.hpp"
#include "pgo_build/recipe/recipe.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

/// Takes the place of a benchmark, so that the machine's load decides nothing.
struct GivenTimes {
  std::map<std::string, double> seconds;

  void describe(Inputs& inputs) const { inputs.value("the times", Json(seconds).dump()); }
  Outcome<Timed> run(StepContext& /*context*/) const {
    Timed timed;
    for (const auto& [name, time] : seconds)
      timed.seconds[name] = {time, time + 0.01, time - 0.01, time, time};
    timed.cpu_seconds = timed.max_rss_bytes = timed.seconds;
    return {.result = timed, .digest = Json(seconds).dump()};
  }
};

/// What the shipped program prints, after a real run in which only the times are given.
std::string ship_with_times(const Project& project, double left, double right) {
  Request request{.source = project.source, .out = project.out};
  request.project.compiler = "gcc";
  request.pipeline.pgo = no_pgo;
  request.pipeline.targets = {"app"};
  request.pipeline.benchmark = {{.name = "timed", .work = RunWork{{"${target:app}"}}}};
  request.measure.ship = ShipRule::Best;
  const std::unique_ptr<Plan> plan = begin_plan(request);
  const BoltPlanner bolt(*plan);
  std::vector<Candidate> candidates;
  for (const std::string side : {"left", "right"})
    candidates.push_back(
        plan_optimized(*plan, side, {.flags = {.compile = {"-DSIDE=\"" + side + "\""}}}, bolt));
  plan_choice(*plan, candidates);

  GivenTimes times{{{baseline_name, 4}, {"left", left}, {"right", right}}};
  const Graph planned = std::exchange(plan->graph, {});
  for (const Step& step : planned.steps()) {
    if (step.id == "benchmark.timed")
      plan->graph.add(step, [&](const Results&) { return GivenTimes(times); });
    else
      plan->graph.add(step);
  }
  Observer silent;
  const RunResult run =
      run_plan(*plan, {}, OutFolder(project.out), built_program("pgo-build-cc"), silent);
  return run.error ? run.error->render() : output_of({.args = {project.out / "final/bin/app"}});
}

TEST(Planner, BuildsTwoOptimizedTreesAndShipsTheFaster) {
  const Project project;
  project.write("main.c", "#include <stdio.h>\n#ifndef SIDE\n#define SIDE \"baseline\"\n#endif\n"
                          "int main(void) { return puts(SIDE) < 0; }\n");
  EXPECT_EQ(ship_with_times(project, 1, 2), "left\n");
  EXPECT_EQ(ship_with_times(project, 2, 1), "right\n");
}

} // namespace
} // namespace pgo_build::test
