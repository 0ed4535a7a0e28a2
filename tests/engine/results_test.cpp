// Steps hand each other typed results, along the edges of the graph alone.
#include "harness/scratch.hpp"
#include "pgo_build/engine/scheduler.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

struct Number {
  int value = -1;
};
PGO_BUILD_JSON(Number, value)

struct Yield {
  int value = 0;

  void describe(Inputs& inputs) const { inputs.value("the value", std::to_string(value)); }
  Outcome<Number> run(StepContext& /*context*/) const {
    if (value == 0)
      throw Skipped("there is nothing to count");
    return {.result = {value}};
  }
};

class TypedResults : public testing::Test {
protected:
  RunResult run() {
    Observer silent;
    return run_graph(graph, {}, OutFolder(scratch.path()), silent);
  }

  StepRef<Number> add_doubling(const Step& step, const StepRef<Number>& read) {
    return graph.add(step,
                     [read](const Results& results) { return Yield{2 * results[read].value}; });
  }

  Scratch scratch;
  Graph graph;
  StepRef<Number> first = graph.add({"first"}, [](const Results&) { return Yield{21}; });
};

TEST_F(TypedResults, ReachLaterStepsAndComeBackFromTheRecords) {
  const StepRef<Number> second = add_doubling({"second", {first}}, first);
  EXPECT_EQ(run().results[second].value, 42);
  const RunResult again = run();
  EXPECT_EQ(again.steps.back().status, StepStatus::Cached);
  EXPECT_EQ(again.results[second].value, 42);
}

TEST_F(TypedResults, CannotBeReadWithoutAnEdge) {
  const StepRef<Number> second = add_doubling({"second", {first}}, first);
  add_doubling({"third", {second}}, first);
  EXPECT_THROW(static_cast<void>(graph.preview("")), std::logic_error);
  EXPECT_THAT(run().steps.back().reason, testing::HasSubstr("without waiting for it"));
}

TEST_F(TypedResults, OfASkippedStepAreNotMistakenForDefaults) {
  const StepRef<Number> idle = graph.add({"idle"}, [](const Results&) { return Yield{0}; });
  const RunResult result = run();
  EXPECT_FALSE(result.error);
  EXPECT_EQ(result.steps.back().status, StepStatus::Skipped);
  EXPECT_EQ(result.steps.back().warnings, Strings{"there is nothing to count"});
  EXPECT_THROW(result.results[idle], std::logic_error);
  EXPECT_EQ(Results()[idle].value, -1);
}

} // namespace
} // namespace pgo_build::test
