// Which runs are timed, on a clock that only the runs advance.
#include "pgo_build/measure/load.hpp"
#include "pgo_build/measure/rounds.hpp"

#include <gmock/gmock.h>

namespace pgo_build {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// A program that takes `seconds`, and twice that while its output is read.
struct FakeProgram {
  double seconds = 1;
  std::uint64_t prints = 0;
  Workload workload{.name = "b"};
  double clock = 0;
  Strings warnings;

  std::vector<double> timed_in(double budget) {
    const auto run = [this](const std::string& /*variant*/, Output output) {
      const bool read = output == Output::Read;
      const WorkloadResult result{.seconds = read ? 2 * seconds : seconds,
                                  .printed_bytes = read ? prints : 0};
      clock += result.seconds;
      return result;
    };
    const RoundRunner runner{.run = run,
                             .elapsed = [this] { return Seconds(clock); },
                             .warn = [this](const std::string& text) { warnings.push_back(text); }};
    return time_rounds(workload, {"baseline", "pgo"}, Seconds(budget), runner).seconds.at("pgo");
  }
};

TEST(Rounds, FillTheBudgetAfterAFirstOneThatIsNotTimed) {
  FakeProgram program;
  EXPECT_EQ(program.timed_in(20), std::vector<double>(7, 1));
  EXPECT_LE(program.clock, 20);
  EXPECT_THAT(program.warnings, ElementsAre());
}

TEST(Rounds, CountTheFirstOneIfTimeIsShort) {
  FakeProgram program;
  EXPECT_THAT(program.timed_in(1), ElementsAre(2, 1, 1));
  EXPECT_THAT(program.warnings, ElementsAre(HasSubstr("raise --benchmark-time")));
}

TEST(Rounds, CheckALittleOutputEachTimeButNeverTimeTheReadingOfMuch) {
  EXPECT_THAT((FakeProgram{.prints = 100, .workload = {.same_output = true}}.timed_in(40)),
              Each(2));
  EXPECT_THAT((FakeProgram{.prints = 4000000, .workload = {.same_output = true}}.timed_in(1)),
              ElementsAre(1, 1, 1));
}

TEST(Rounds, NameABenchmarkThatIsTooShort) {
  FakeProgram program{.seconds = 0.002};
  EXPECT_EQ(program.timed_in(60).size(), 300U);
  EXPECT_THAT(program.warnings, ElementsAre(HasSubstr("\"b\" is too short to time: it takes 2.0")));
}

TEST(ProcessorTime, CountsWhatIsNeitherIdleNorOurs) {
  const auto start = ProcessorTime::parse("cpu  100 0 100 100 100 0 0 0 0 0", 50);
  const auto end = ProcessorTime::parse("cpu  200 10 110 150 110 0 0 20 70 0", 140);
  EXPECT_DOUBLE_EQ(end.share_of_others_since(start), 0.25);
  EXPECT_EQ(ProcessorTime::parse("", 9).share_of_others_since(ProcessorTime::parse("", 1)), 0);
}

} // namespace
} // namespace pgo_build
