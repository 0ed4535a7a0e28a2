// Plans that are made and looked at without the program, and without running a step.
#include "harness/scratch.hpp"
#include "pgo_build/buildsys/stage_setup.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/recipe/recipe.hpp"
#include "pgo_build/support/flag_kinds.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

Request request_in(const Scratch& scratch) {
  scratch.write("source/CMakeLists.txt", "project(app C)");
  Request request{.source = scratch / "source", .out = scratch / "out", .dry_run = true};
  request.pipeline.compiler = llvm_tool(19, "clang");
  request.pipeline.targets = {"app"};
  request.pipeline.train = {{.name = "loop", .work = RunWork{{"${target:app}"}}}};
  return request;
}

Strings steps_of(const Plan& plan) {
  Strings names;
  for (const Step& step : plan.graph.steps())
    names.push_back(step.id);
  return names;
}

TEST(Planner, EveryModesFlagsAreKnownForWhatTheyDo) {
  for (const PgoScheme& scheme : all_schemes()) {
    const Scratch scratch;
    Request request = request_in(scratch);
    request.pipeline.pgo = scheme.name;
    request.pipeline.compiler =
        scheme.compiler == CompilerFamily::Gcc ? "gcc" : llvm_tool(22, "clang");
    if (scheme.name == "contextual") {
      request.pipeline.contextual_roots = {"main"};
      request.pipeline.lto = LtoMode::Thin;
    }
    const auto plan = make_plan(request, {});
    StageSpec spec;
    scheme.apply(*plan, {}, spec, "/some.prof");
    const Strings words = flags_of_stage(request, plan->tools.compiler, spec, "/tree").compile;
    EXPECT_EQ(std::ranges::count_if(words, reads_a_profile), 1) << join(words, " ");
    EXPECT_EQ(std::ranges::count_if(words, adds_counters), 0) << join(words, " ");
    EXPECT_NE(scheme.profile_kind, "") << scheme.name;
  }
}

TEST(Planner, KeepsTheReleasedStepsInTheirOrder) {
  const Scratch scratch;
  Request request = request_in(scratch);
  request.pipeline.pgo = "cs";
  request.pipeline.bolt = BoltMode::Instrument;
  request.pipeline.benchmark = request.pipeline.check = request.pipeline.train;
  request.measure.min_speedup = 1;
  request.measure.ship = ShipRule::Best;
  request.ship.package = scratch / "app.tar.gz";
  const Strings released = split(
      "instrumented.runtime instrumented.configure bolt.preflight instrumented.build train.loop "
      "profile.first_round cs_instrumented.configure cs_instrumented.build cs_train.loop "
      "profile.merge optimized.configure optimized.build optimized.audit final.install "
      "bolt.instrument bolt.train.loop bolt.merge bolt.optimize baseline.configure baseline.build "
      "baseline.install benchmark.loop measure.compare measure.gate final.prepare final.verify "
      "check.loop final.publish final.package",
      ' ');
  Strings planned = steps_of(*make_plan(request));
  std::erase_if(planned, [&](const std::string& id) { return !contains(released, id); });
  EXPECT_EQ(planned, released);
}

TEST(Planner, GivesEveryStepAnEdgeToEachResultThatItReads) {
  const Scratch scratch;
  const Request plain = request_in(scratch);
  const fs::path stored = scratch.write("stored/app.fdata", "");
  for (unsigned choices = 0; choices < 64; choices += 3) {
    const auto chosen = [&](unsigned bit) { return (choices >> bit & 1U) != 0; };
    Request request = plain;
    request.pipeline.pgo = Strings{"ir", "cs", "none", "ir"}[choices % 4];
    request.pgo.use_profile = choices % 4 == 3 ? stored : "";
    request.pipeline.bolt = chosen(2) ? BoltMode::Instrument : BoltMode::Off;
    request.bolt.use_profile = chosen(2) && chosen(3) ? stored.parent_path() : "";
    request.bolt.optional = chosen(5);
    request.pipeline.benchmark = chosen(4) ? plain.pipeline.train : std::vector<Workload>();
    request.measure.ship = chosen(4) && chosen(5) ? ShipRule::Best : ShipRule::Safe;
    request.pipeline.check = plain.pipeline.train;
    request.ship.package = scratch / "app.tar.gz";
    // A step that reads another result throws, in a dry run too.
    EXPECT_THAT(make_plan(request)->graph.preview(""), testing::SizeIs(testing::Gt(5))) << choices;
  }
  EXPECT_FALSE(fs::exists(plain.out));
}

TEST(Planner, FindsTheHelpersThatAStageNeverRuns) {
  Request request;
  request.measure.ship = ShipRule::Last;
  request.pipeline.helpers = {"driver", "tests", "timer"};
  request.pipeline.train = {{.work = RunWork{{"${target:driver}"}}}};
  request.pipeline.benchmark = {{.work = ShellWork{"${target:timer}"}}};
  EXPECT_EQ(idle_helpers(request, StageKind::Baseline), Strings{"driver"});
  request.pipeline.check = {{.work = TestWork{}}};
  EXPECT_EQ(idle_helpers(request, StageKind::Instrumented), Strings{"tests"});
  EXPECT_EQ(idle_helpers(request, StageKind::Optimized), Strings());
  EXPECT_EQ(idle_helpers(request, StageKind::Baseline), (Strings{"driver", "tests"}));
  request.measure.ship = ShipRule::Best;
  EXPECT_EQ(idle_helpers(request, StageKind::Baseline), Strings());
}

} // namespace
} // namespace pgo_build::test
