// The share of a build that is done, on simulated builds.
#include "pgo_build/buildsys/cmake/build_share.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <random>

namespace pgo_build::test {
namespace {

constexpr int jobs = 400;

std::string line_of(int number, const char* job, int total = jobs) {
  return fmt::format("[{}/{}] {}", number, total, job);
}

BuildShare expecting_a_link() {
  BuildShare share([](std::string_view job) { return job == "link" ? jobs : 1; });
  for (int i = 1; i <= jobs; ++i)
    share.expect(line_of(i, i == jobs ? "link" : "compile"));
  return share;
}

TEST(BuildShare, FollowsTheTimeSpentThroughALinkThatRunsBesideCompiles) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const double unit = std::uniform_real_distribution(0.1, 10.0)(random);
    const int link_starts = std::uniform_int_distribution(jobs / 4, jobs)(random);
    const double whole = unit * (2 * jobs - 1);
    BuildShare share = expecting_a_link();
    ChildrenTime time;
    for (int i = 1; i < jobs; ++i) {
      share.hear(line_of(i, "compile"));
      time.ended += unit * std::uniform_real_distribution(0.5, 1.5)(random);
      time.running += i > link_starts ? unit : 0;
      if (i > jobs / 5) {
        EXPECT_NEAR(share.share(time), (time.ended + time.running) / whole, 0.05);
      }
    }
    time.running = 10 * whole;
    EXPECT_LT(share.share(time), 1);
  }
}

TEST(BuildShare, IsUnknownWhenNinjaDropsMuchOfWhatItListed) {
  BuildShare share = expecting_a_link();
  share.hear(line_of(1, "compile"));
  EXPECT_GT(share.share({.ended = 1}), 0);
  share.hear(line_of(2, "compile", jobs / 2));
  EXPECT_EQ(share.share({.ended = 2}), 0);
}

} // namespace
} // namespace pgo_build::test
