// The real scheduler on fake steps: chosen graphs, and random ones.
#include "engine/fake_steps.hpp"

#include <algorithm>
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <set>

namespace pgo_build::test {
namespace {

using Ids = std::multiset<std::string>;

Ids as_ids(const Strings& list) { return {list.begin(), list.end()}; }

bool one_in(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)) == 0; }

std::vector<FakeStep> random_steps() {
  std::vector<FakeStep> steps(*rc::gen::inRange<std::size_t>(1, 10));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = {.id = "s" + std::to_string(i), .whole_machine = one_in(4), .disposable = one_in(2)};
    for (std::size_t earlier = 0; earlier < i; ++earlier)
      if (one_in(3))
        (one_in(4) ? steps[i].after : steps[i].needs).push_back(steps[earlier].id);
  }
  return steps;
}

/// Edits some steps, and returns those that must then run.
Ids edit_at_random(std::vector<FakeStep>& steps) {
  Ids stale;
  Strings changed;
  for (FakeStep& step : steps) {
    const bool edited = one_in(5);
    const bool commented = one_in(5);
    step.input += edited ? "x" : "";
    step.comment += commented ? "x" : "";
    if (edited || std::ranges::find_first_of(step.needs, changed) != step.needs.end())
      changed.push_back(step.id);
    if (commented || contains(changed, step.id))
      stale.insert(step.id);
  }
  return stale;
}

TEST(Scheduler, RunsEachStepOnceInOrderWithinItsJobsAndThenOnlyWhatChanged) {
  EXPECT_TRUE(rc::check([] {
    FakeSteps fake;
    fake.steps = random_steps();
    const Schedule schedule{.jobs = *rc::gen::element(1U, 2U, 4U)};
    RC_ASSERT(!fake.run(schedule).error);
    RC_ASSERT(fake.most_at_once <= schedule.jobs);
    for (const FakeStep& step : fake.steps) {
      RC_ASSERT(std::ranges::count(fake.started, step.id) == 1);
      for (const Strings& waits : {step.needs, step.after})
        for (const std::string& id : waits)
          RC_ASSERT(std::ranges::find(fake.ended, id) < std::ranges::find(fake.ended, step.id));
    }
    const Ids stale = edit_at_random(fake.steps);
    fake.run(schedule);
    RC_ASSERT(as_ids(fake.started) == stale);
    RC_ASSERT(fake.out_of_turn.empty());
  }));
}

TEST(Scheduler, AfterAFailureRunsExactlyWhatIsLeft) {
  EXPECT_TRUE(rc::check([] {
    FakeSteps fake;
    fake.steps = random_steps();
    FakeStep& broken = fake.steps[*rc::gen::inRange<std::size_t>(0, fake.steps.size())];
    broken.fails = true;
    const RunResult failed = fake.run({.jobs = 3});
    RC_ASSERT(failed.error && failed.error->what() == broken.id + ": it broke");
    Ids left;
    for (const StepResult& step : failed.steps) {
      RC_ASSERT(!contains(step.after, broken.id) || step.status == StepStatus::Skipped);
      if (step.status != StepStatus::Ran)
        left.insert(step.id);
    }
    broken.fails = false;
    RC_ASSERT(!fake.run({.jobs = 3}).error);
    RC_ASSERT(as_ids(fake.started) == left);
  }));
}

TEST(Scheduler, WithLowDiskGivesTheSameResultsAndRunsNoStepTwice) {
  EXPECT_TRUE(rc::check([] {
    FakeSteps lean;
    FakeSteps roomy;
    lean.steps = random_steps();
    const Schedule schedule{.jobs = *rc::gen::element(1U, 3U), .low_disk = true};
    for (int round = 0; round < 2; ++round) {
      edit_at_random(lean.steps);
      roomy.steps = lean.steps;
      roomy.run();
      RC_ASSERT(!lean.run(schedule).error);
      for (const FakeStep& step : lean.steps) {
        RC_ASSERT(std::ranges::count(lean.started, step.id) <= 1);
        RC_ASSERT(fs::exists(lean.file_of(step.id)) != step.disposable);
        if (!step.disposable)
          RC_ASSERT(read_file(lean.file_of(step.id)) == read_file(roomy.file_of(step.id)));
      }
    }
    lean.run(schedule);
    RC_ASSERT(lean.started.empty());
  }));
}

TEST(Scheduler, RevivesDeletedStepsOnlyAsFarBackAsItMust) {
  FakeSteps fake;
  fake.steps = {{.id = "a", .disposable = true},
                {.id = "b", .needs = {"a"}},
                {.id = "c", .needs = {"b"}, .disposable = true},
                {.id = "d", .needs = {"c"}}};
  fake.run({.low_disk = true});
  fake.steps[3].input = "new";
  const RunResult run = fake.run({.low_disk = true});
  EXPECT_EQ(fake.started, (Strings{"c", "d"}));
  EXPECT_EQ(run.steps[2].reason, "--low-disk deleted its files, which d needs");
  EXPECT_EQ(run.steps[3].reason, R"(the input changed from "" to "new")");
}

TEST(Scheduler, GoesOnWithoutAnOptionalStepAndThoseThatNeedIt) {
  FakeSteps fake;
  fake.steps = {{.id = "a", .fails = true, .optional = true},
                {.id = "b", .needs = {"a"}, .optional = true},
                {.id = "c", .after = {"b"}}};
  const RunResult run = fake.run();
  EXPECT_FALSE(run.error);
  EXPECT_EQ(fake.started, (Strings{"a", "c"}));
  EXPECT_THAT(run.steps[0].warnings, testing::ElementsAre(testing::HasSubstr("it broke")));
  EXPECT_EQ(run.steps[1].reason, "a did not succeed");
  fake.steps[0].fails = false;
  fake.run();
  EXPECT_EQ(fake.started, (Strings{"a", "b"}));
}

TEST(Scheduler, WhatAResultCostCoversItsFailedAttemptsAndOutlivesTheRun) {
  FakeSteps fake;
  fake.steps = {{.id = "a", .fails = true}};
  const StepResult failed = fake.run().steps[0];
  constexpr double own_work = FakeStep::cpu_seconds / 4; // At most, of the step's thread.
  EXPECT_NEAR(failed.spent.usage.cpu_seconds, FakeStep::cpu_seconds, own_work);
  fake.steps[0].fails = false;
  const StepResult finished = fake.run().steps[0];
  EXPECT_NEAR(finished.spent.usage.cpu_seconds, 2 * FakeStep::cpu_seconds, own_work);
  EXPECT_GT(finished.spent.wall_seconds, failed.spent.wall_seconds);
  const StepResult cached = fake.run().steps[0];
  EXPECT_EQ(cached.usage.cpu_seconds, 0);
  EXPECT_EQ(cached.spent.usage.cpu_seconds, finished.spent.usage.cpu_seconds);
  fake.steps[0].input = "new";
  EXPECT_NEAR(fake.run().steps[0].spent.usage.cpu_seconds, FakeStep::cpu_seconds, own_work);
}

TEST(Scheduler, ObeysUntilAndRerunAndMendsAModifiedOutput) {
  FakeSteps fake;
  fake.steps = {{.id = "a"}, {.id = "b"}, {.id = "c", .needs = {"a"}}};
  fake.run({.until = "c"});
  EXPECT_EQ(fake.started, (Strings{"a", "c"}));
  fake.run({.rerun = {"a"}});
  EXPECT_EQ(fake.started, (Strings{"a", "b"}));
  write_file(fake.file_of("a"), "junk");
  EXPECT_THAT(fake.run().steps[0].reason, testing::EndsWith("a/result was modified"));
  EXPECT_EQ(fake.started, Strings{"a"});
}

} // namespace
} // namespace pgo_build::test
