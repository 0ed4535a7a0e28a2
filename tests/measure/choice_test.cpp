// Which variant ships, and what is said of it, on timings that are made up.
#include "pgo_build/measure/choice.hpp"

#include <cmath>
#include <gmock/gmock.h>
#include <random>

namespace pgo_build {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Ten rounds that take `usual` seconds, made longer and shorter by turns by a factor.
std::vector<double> rounds_of(double usual, double factor = 1.001) {
  std::vector<double> seconds(10);
  for (std::size_t round = 0; round < seconds.size(); ++round)
    seconds[round] = round % 2 == 0 ? usual * factor : usual / factor;
  return seconds;
}

Comparison three_variants(const std::vector<double>& pgo, const std::vector<double>& bolt,
                          bool ship_best = true) {
  return {.benchmarks = {{"a", {{{"baseline", rounds_of(1, 1)}, {"pgo", pgo}, {"bolt", bolt}}}}},
          .variants = {"baseline", "pgo", "bolt"},
          .rule = ship_best ? ShipRule::Best : ShipRule::Last};
}

std::string chosen_of(const Comparison& comparison) {
  Strings warnings;
  return comparison.choose(warnings).chosen;
}

Strings warnings_of(const Comparison& comparison) {
  Strings warnings;
  EXPECT_FALSE(comparison.choose(warnings).speedups.empty());
  return warnings;
}

TEST(ShipBest, TakesTheSimplerOfVariantsThatCannotBeToldApart) {
  EXPECT_EQ(chosen_of(three_variants(rounds_of(0.8), rounds_of(0.7))), "bolt");
  EXPECT_EQ(chosen_of(three_variants(rounds_of(1.2), rounds_of(0.9))), "bolt");
  EXPECT_EQ(chosen_of(three_variants(rounds_of(0.99, 1.03), rounds_of(0.98, 1.03))), "baseline");
  EXPECT_EQ(chosen_of(three_variants(rounds_of(0.8), rounds_of(0.7, 2))), "pgo");
  const Comparison close = three_variants(rounds_of(0.8), rounds_of(0.79, 1.03));
  EXPECT_EQ(chosen_of(close), "pgo");
  EXPECT_THAT(warnings_of(close), ElementsAre(HasSubstr("so the simpler one is shipped")));
}

TEST(ShipBest, NeverShipsAnEstimateBelowTheBaselines) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::map<std::string, int> wins;
  for (int trial = 0; trial < 1000; ++trial) {
    const auto draw = [&] {
      std::lognormal_distribution noise(std::normal_distribution(0.0, 0.2)(random), 0.15);
      std::vector<double> seconds(10);
      std::ranges::generate(seconds, [&] { return noise(random); });
      return seconds;
    };
    Strings warnings;
    const Choice choice = three_variants(draw(), draw()).choose(warnings);
    ASSERT_GE(choice.speedups.at(choice.chosen).ratio, 1);
    ++wins[choice.chosen];
  }
  EXPECT_EQ(wins.size(), 3U);
}

TEST(ShipLast, ShipsWhatWasAskedForAndNamesAFasterVariant) {
  const Comparison slower = three_variants(rounds_of(0.8), rounds_of(0.9), false);
  EXPECT_EQ(chosen_of(slower), "bolt");
  EXPECT_THAT(warnings_of(slower),
              ElementsAre(testing::ContainsRegex("\"pgo\" is measurably faster.*--ship safe")));
  EXPECT_THAT(warnings_of(three_variants(rounds_of(0.8), rounds_of(0.7), false)), ElementsAre());
}

TEST(Comparison, WeighsTheBenchmarksAndNamesOneThatGotSlower) {
  Comparison comparison{
      .benchmarks = {{"gains", {{{"baseline", rounds_of(4)}, {"pgo", rounds_of(1, 1)}}}},
                     {"loses", {{{"baseline", rounds_of(1)}, {"pgo", rounds_of(2, 1)}}}}},
      .variants = {"baseline", "pgo"}};
  EXPECT_NEAR(comparison.speedup("pgo", "baseline").ratio, std::sqrt(2), 1e-9);
  EXPECT_THAT(warnings_of(comparison), ElementsAre(HasSubstr("\"loses\" got measurably slower")));
  comparison.weights["loses"] = 5;
  const Interval weighted = comparison.speedup("pgo", "baseline");
  EXPECT_NEAR(weighted.ratio, std::sqrt(0.5), 1e-9);
  comparison.weights = {{"gains", 2e8}, {"loses", 1e9}};
  EXPECT_NEAR(comparison.speedup("pgo", "baseline").low, weighted.low, 1e-9);
}

TEST(Comparison, SaysWhenTheMachineWasTooBusy) {
  Comparison comparison = three_variants(rounds_of(1), rounds_of(1, 1.5), false);
  EXPECT_THAT(warnings_of(comparison), ElementsAre(HasSubstr("or the benchmark's work varies")));
  comparison.benchmarks["a"].other_load = 0.8;
  EXPECT_THAT(warnings_of(comparison),
              ElementsAre(testing::ContainsRegex("^the machine was too busy.*80%.*10 rounds")));
}

TEST(SpeedupGate, GoesByTheLowerEnd) {
  const auto refusal = [](double least) {
    try {
      require_speedup({"pgo", {{"pgo", {{1.1, 1.05, 1.15}}}}}, least);
      return std::string();
    } catch (const Error& error) {
      EXPECT_EQ(error.code, ExitCode::GateFailed);
      return error.render();
    }
  };
  EXPECT_EQ(refusal(1.05), "");
  EXPECT_THAT(refusal(1.08), testing::AllOf(HasSubstr("which is 1.050"), HasSubstr("narrow")));
  EXPECT_THAT(refusal(1.2), HasSubstr("try more with --tune"));
}

TEST(Choice, TheSafeRuleKeepsWhatWasAskedForUnlessItMeasurablyLoses) {
  const auto safe_of = [](double pgo, double bolt) {
    Comparison comparison = three_variants(rounds_of(pgo), rounds_of(bolt, 1.05));
    comparison.rule = ShipRule::Safe;
    return chosen_of(comparison);
  };
  EXPECT_EQ(safe_of(1, 1), "bolt");
  EXPECT_EQ(safe_of(0.5, 0.51), "bolt");
  EXPECT_EQ(safe_of(0.5, 0.8), "pgo");
  EXPECT_EQ(safe_of(2, 3), "baseline");
  EXPECT_EQ(safe_of(2, 0.9), "bolt");
}

TEST(Choice, ABaselineThatCannotShipIsPassedOverHoweverFastItIs) {
  Comparison comparison = three_variants(rounds_of(3), rounds_of(2));
  EXPECT_EQ(chosen_of(comparison), "baseline");
  comparison.baseline_can_ship = false;
  EXPECT_EQ(chosen_of(comparison), "bolt");
  std::swap(comparison.benchmarks["a"].seconds["pgo"], comparison.benchmarks["a"].seconds["bolt"]);
  EXPECT_EQ(chosen_of(comparison), "pgo");
}

} // namespace
} // namespace pgo_build
