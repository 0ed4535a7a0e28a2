// The choosing logic, on simulated timings.
#include "pgo_build/tune/search.hpp"
#include "tune/subject.hpp"

#include <cmath>
#include <gmock/gmock.h>
#include <random>

namespace pgo_build::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::Pair;

SearchSpace everything(const Strings& allowed = {"all"}) {
  return {tune_options(open_subject()), allowed};
}

/// Each run is off by about 5%, and one in twenty stalls.
struct NoisyMachine {
  std::mt19937 random;
  std::function<double(const BuildSettings&)> true_seconds = [](const BuildSettings&) { return 1; };
  std::size_t runs = 0;

  double time(const BuildSettings& settings) {
    ++runs;
    const double stall = random() % 20 == 0 ? 1.5 : 1;
    return true_seconds(settings) * stall * std::exp(std::normal_distribution(0.0, 0.05)(random));
  }

  Race race(const BuildSettings& best, const BuildSettings& challenger, double budget) {
    const auto run = [&](const std::string&, bool is_challenger) {
      return WorkloadResult{.seconds = time(is_challenger ? challenger : best)};
    };
    return {{{"only", 1}}, run, Seconds(budget), static_cast<unsigned>(random())};
  }

  SearchResult search(const SearchSpace& space, double budget = 40) {
    BuildSettings best = space.release;
    return search_space(space, [&](Trial trial, const std::string&) {
      const Race ran = race(best, trial.settings, budget);
      trial.gain = ran.gain();
      trial.won = ran.challenger_wins();
      best = trial.won ? trial.settings : best;
      return trial;
    });
  }

  /// What ships after fresh rounds of the winner and the baseline.
  Choice confirm(const SearchSpace& space, const Trial& winner) {
    Comparison fresh{.variants = {baseline_name, "winner"}, .rule = ShipRule::Best};
    for (int round = 0; round < 30; ++round) {
      fresh.benchmarks["only"].seconds[baseline_name].push_back(time(space.release));
      fresh.benchmarks["only"].seconds["winner"].push_back(time(winner.settings));
    }
    Strings warnings;
    return fresh.choose(warnings);
  }
};

Strings names_of(const SearchResult& result) {
  Strings names;
  for (const Trial& trial : result.trials)
    names.push_back(trial.name);
  return names;
}

TEST(Search, CallsIdenticalCandidatesFasterInAtMostTenOfAHundredTrials) {
  const SearchSpace space = everything();
  int faster_in_fresh_rounds = 0;
  int faster_in_the_search = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    NoisyMachine machine{std::mt19937(seed)};
    const SearchResult found = machine.search(space);
    faster_in_the_search += found.best.gain.low > 1 ? 1 : 0;
    if (found.best.name != baseline_name) {
      const Choice choice = machine.confirm(space, found.best);
      faster_in_fresh_rounds += choice.speedups.at(choice.chosen).low > 1 ? 1 : 0;
    }
  }
  RecordProperty("faster_in_fresh_rounds", faster_in_fresh_rounds);
  RecordProperty("faster_in_the_search", faster_in_the_search);
  EXPECT_LE(faster_in_fresh_rounds, 10);
  EXPECT_GT(faster_in_the_search, 10) << "the winner's own race would have been honest too";
}

TEST(Search, AddsUpTheChoicesThatPay) {
  NoisyMachine machine{std::mt19937(1), [](const BuildSettings& settings) {
                         return (settings.at("pgo") == "none" ? 1 : 0.7) *
                                (settings.at("allocator") == "mimalloc" ? 0.85 : 1) *
                                (settings.at("inlining") == "more" ? 1.2 : 1) *
                                (settings.at("bolt") == "off" ? 1 : 0.9);
                       }};
  const Trial best = machine.search(everything()).best;
  EXPECT_THAT(best.settings, IsSupersetOf({Pair("allocator", "mimalloc"), Pair("bolt", "auto"),
                                           Pair("inlining", "usual")}));
  EXPECT_NE(best.settings.at("pgo"), "none");
  EXPECT_EQ(machine.confirm(everything(), best).chosen, "winner");
}

TEST(Search, FindsAnotherCompilerWhereEveryPgoBuildOfTheFirstIsSlower) {
  NoisyMachine machine{std::mt19937(1), [](const BuildSettings& settings) {
                         if (settings.at("compiler") == "gcc 12")
                           return 0.8;
                         return settings.at("pgo") == "none" ? 1 : 1.25;
                       }};
  const SearchResult with_gcc = machine.search(everything());
  EXPECT_EQ(with_gcc.best.settings.at("compiler"), "gcc 12");
  EXPECT_THAT(names_of(with_gcc), Not(Contains("cs-pgo")));

  const SearchSpace no_consent = everything({});
  const SearchResult without = machine.search(no_consent);
  EXPECT_EQ(without.best.settings.at("pgo"), "none");
  EXPECT_THAT(names_of(without), testing::ElementsAre("pgo", "no-pgo", "lto-full", "lto-off",
                                                      "cs-pgo", "more-inlining", "bolt"));
  EXPECT_THAT(no_consent.suggestions(without.best.settings).front(),
              testing::AllOf(HasSubstr("compiler would try gcc 12"), HasSubstr("most promising")));
  EXPECT_EQ(no_consent.suggestions(without.best.settings).size(), 5U);
  EXPECT_THAT(everything({"all", "cpu"}).suggestions(without.best.settings), testing::IsEmpty());
}

TEST(Search, LeavesWhatTheUserSet) {
  TuneSubject subject = open_subject();
  subject.document.keys.update({{"lto", "full"}, {"allocator", "mimalloc"}, {"pgo", "none"}});
  subject.flags = {"-O3", "-finline-functions"};
  const SearchSpace space(tune_options(subject), {"all"});
  const SearchResult found = NoisyMachine{std::mt19937(1)}.search(space);
  EXPECT_THAT(names_of(found),
              testing::ElementsAre("plain", "gcc-12", "non-pie", "static-cxx", "bolt"));
  EXPECT_THAT(found.trials, Each(testing::Field(&Trial::settings, IsSupersetOf(space.stated))));
}

TEST(Search, EndsWhenItIsToldToAndNamesWhatIsLeft) {
  int asked = 0;
  const SearchResult found = search_space(everything({}), [&](Trial trial, const std::string&) {
    trial.won = true;
    return ++asked == 3 ? std::nullopt : std::optional(trial);
  });
  EXPECT_EQ(asked, 3);
  EXPECT_EQ(found.best.name, "lto-full");
  EXPECT_THAT(found.untried, IsSupersetOf({"lto-off", "bolt"}));
}

TEST(Search, TriesLastWhatWasDroppedBeforeAndNewerProcessorsOnlyByName) {
  const auto loses = [](Trial trial, const std::string&) { return trial; };
  EXPECT_EQ(names_of(search_space(everything({}), loses, {"bolt", "pgo"})).back(), "pgo");
  EXPECT_THAT(names_of(search_space(everything(), loses)), Each(Not(HasSubstr("x86-64"))));
  const SearchSpace space = everything({"cpu"});
  const SearchResult found = search_space(space, loses);
  const auto v2 = std::ranges::find(found.trials, "x86-64-v2", &Trial::name);
  ASSERT_NE(v2, found.trials.end());
  EXPECT_THAT(space.patched({}, v2->settings).text(),
              HasSubstr(R"("-march=x86-64-v2","-ffp-contract=off")"));
}

TEST(Race, EndsEarlyForAClearLoserAndKeepsToItsBudget) {
  const BuildSettings slow{{"slow", "on"}};
  NoisyMachine machine{std::mt19937(1),
                       [&](const BuildSettings& settings) { return settings == slow ? 1.4 : 1; }};
  EXPECT_FALSE(machine.race({}, slow, 1000).challenger_wins());
  EXPECT_EQ(std::exchange(machine.runs, 0), 16U);
  EXPECT_NEAR(machine.race(slow, {}, 0.1).gain().ratio, 1.4, 0.4);
  EXPECT_EQ(machine.runs, 2 * min_rounds);
}

} // namespace
} // namespace pgo_build::test
