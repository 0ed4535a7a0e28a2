#include "pgo_build/ship/rehearsal.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;

std::vector<double> times_of_cover(const Strings& tried_otherwise) {
  const std::vector<PassedTraining> passed{{nullptr, 40, {"app", "lib", "tool"}},
                                           {nullptr, 25, {"app", "lib"}},
                                           {nullptr, 1, {"app"}},
                                           {nullptr, 3, {"app", "lib"}}};
  std::vector<double> times;
  for (const PassedTraining& training :
       quickest_cover(passed, {"app", "lib", "tool", "untrained"}, tried_otherwise))
    times.push_back(training.seconds);
  return times;
}

TEST(RehearsalChoice, TakesTheQuickestWorkloadOfEachFile) {
  EXPECT_THAT(times_of_cover({}), ElementsAre(1, 3, 40));
}

TEST(RehearsalChoice, IsNotSwayedByNoise) {
  for (const double first : {0.004, 0.006, 2.0}) {
    const std::vector<PassedTraining> chosen =
        quickest_cover({{nullptr, first, {"app"}}, {nullptr, 0.005, {"app"}}}, {"app"}, {});
    EXPECT_THAT(chosen, ElementsAre(testing::Field(&PassedTraining::seconds, first)));
  }
}

TEST(RehearsalChoice, LeavesOutOnlyASlowWorkloadForAFileThatAGateRuns) {
  EXPECT_THAT(times_of_cover({"app", "lib", "tool"}), ElementsAre(1, 3));
}

} // namespace
} // namespace pgo_build::test
