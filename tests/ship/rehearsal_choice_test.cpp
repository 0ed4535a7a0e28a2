#include "pgo_build/ship/rehearsal.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

using testing::ElementsAre;

std::vector<double> times_of_cover(const Strings& tried_otherwise) {
  const std::vector<PassedTraining> passed{{nullptr, 40, {"app", "lib", "tool"}},
                                           {nullptr, 3, {"app", "lib"}},
                                           {nullptr, 2, {"app"}},
                                           {nullptr, 1, {"app"}}};
  std::vector<double> times;
  for (const PassedTraining& training :
       quickest_cover(passed, {"app", "lib", "tool", "untrained"}, tried_otherwise))
    times.push_back(training.seconds);
  return times;
}

TEST(RehearsalChoice, TakesTheQuickestWorkloadOfEachFile) {
  EXPECT_THAT(times_of_cover({}), ElementsAre(1, 3, 40));
}

TEST(RehearsalChoice, LeavesOutOnlyASlowWorkloadForAFileThatAGateRuns) {
  EXPECT_THAT(times_of_cover({"app", "lib", "tool"}), ElementsAre(1, 3));
}

} // namespace
} // namespace pgo_build::test
