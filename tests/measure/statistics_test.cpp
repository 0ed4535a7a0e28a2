// The interval of a speedup is honest on timings as noisy as a shared machine's.
#include "pgo_build/measure/statistics.hpp"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

namespace pgo_build {
namespace {

/// Timings with jitter, slow phases that last some rounds, and now and then a long stall.
class NoisyMachine {
public:
  LogRatio estimate(double speedup, std::size_t rounds) {
    std::vector<double> baseline;
    std::vector<double> variant;
    for (std::size_t round = 0; round < rounds; ++round) {
      const bool baseline_first = chance(0.5);
      const double first = slowdown();
      const double second = slowdown();
      baseline.push_back(speedup * (baseline_first ? first : second));
      variant.push_back(baseline_first ? second : first);
    }
    return estimate_speedup(baseline, variant);
  }

private:
  bool chance(double probability) { return std::bernoulli_distribution(probability)(random_); }

  double slowdown() {
    if (chance(0.05))
      phase_ = std::uniform_real_distribution(1.0, 1.6)(random_);
    const double stall = chance(0.05) ? std::uniform_real_distribution(1.5, 5.0)(random_) : 1;
    return phase_ * stall * std::lognormal_distribution(0.0, 0.04)(random_);
  }

  std::mt19937 random_{1}; // NOLINT(bugprone-random-generator-seed): the test must repeat.
  double phase_ = 1;
};

TEST(SpeedupInterval, HoldsTheTruthAboutNineteenTimesInTwenty) {
  constexpr int trials = 2000;
  NoisyMachine machine;
  for (const std::size_t rounds : {min_rounds, std::size_t{5}, std::size_t{12}, std::size_t{60}}) {
    int alone = 0;
    int combined = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const LogRatio same = machine.estimate(1, rounds);
      const Interval one = speedup_interval({same});
      alone += one.low <= 1 && 1 <= one.high ? 1 : 0;
      const Interval two = speedup_interval({same, machine.estimate(1.44, rounds)});
      combined += two.low <= 1.2 && 1.2 <= two.high ? 1 : 0;
    }
    EXPECT_NEAR(alone, 0.955 * trials, 0.03 * trials) << rounds;
    EXPECT_NEAR(combined, 0.96 * trials, 0.035 * trials) << rounds;
  }
}

TEST(SpeedupInterval, FindsASmallGainDespiteStalls) {
  NoisyMachine machine;
  int found = 0;
  for (int trial = 0; trial < 200; ++trial)
    found += speedup_interval({machine.estimate(1.05, 60)}).low > 1 ? 1 : 0;
  EXPECT_GE(found, 190);
}

TEST(SpeedupInterval, IsAPointForEqualTimings) {
  const Interval interval = speedup_interval({estimate_speedup({1, 2, 3}, {1, 2, 3})});
  EXPECT_EQ(interval.low, 1);
  EXPECT_EQ(interval.high, 1);
}

} // namespace
} // namespace pgo_build
